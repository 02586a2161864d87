"""What is told, and where to."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from leafpost.domain.errors import ConflictError, NotFoundError
from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection
from leafpost.schema.notifications import destinations

Kind = Literal["push", "ntfy", "webhook"]
TypedKind = Literal["ntfy", "webhook"]
"""The kinds whose address a person types."""
Language = Literal["en", "fr"]


class Target(Struct, frozen=True, omit_defaults=True):
    """All of a destination that is sealed. The address is a secret too: whoever has it can post there."""

    url: str
    secret: str = ""
    """An ntfy token, a webhook's signing secret, or a browser's authentication secret."""
    public_key: str = ""

    def __repr__(self) -> str:
        return "Target(...)"

    def sealed(self, connection: Connection, packer: Packer, destination_id: int) -> bytes:
        return packer.pack(connection, destinations.c.sealed, destination_id, msgspec.json.encode(self))

    @classmethod
    def opened(cls, packer: Packer, destination_id: int, sealed: bytes) -> "Target":
        return msgspec.json.decode(packer.unpack(destinations.c.sealed, destination_id, sealed), type=cls)


class NoticedFeed(Struct, frozen=True):
    id: int
    name: str


class NoticedArticle(Struct, frozen=True):
    id: int
    title: str
    url: str | None
    author: str | None
    published_at: datetime | None
    summary: str
    feed: NoticedFeed | None
    rule: str | None


class Notice(Struct, frozen=True):
    """One burst of articles. With none, it is a test."""

    key: str
    """The same each time that it is tried."""
    created_at: int
    count: int = 0
    articles: list[NoticedArticle] = []
    """The newest of them."""
    only_feed: NoticedFeed | None = None


class Audience(Struct, frozen=True):
    language: Language
    origin: str
    """This server's address, as the user reaches it."""


class Post(Struct, frozen=True):
    url: str
    body: bytes
    headers: dict[str, str]


class DestinationNotFoundError(NotFoundError):
    code = "DESTINATION_NOT_FOUND"
    message = "There is no such destination."


class NoAddressError(ConflictError):
    code = "DESTINATION_NEEDS_ADDRESS"
    message = "This destination came from an export, which holds no secrets. Give it its address again."
