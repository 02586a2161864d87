from typing import Literal

from msgspec import Struct

from leafpost.domain.errors import InvalidError

Kind = Literal["article", "pdf", "video"]
NOTHING_TO_READ = "The page has no text to read. It may be empty, or need JavaScript or a sign-in."


class Page(Struct):
    content: str
    """Sanitised HTML."""
    kind: Kind = "article"
    title: str = ""
    author: str | None = None
    published_at: int | None = None
    language: str | None = None
    image_url: str | None = None


class UnreadablePageError(InvalidError):
    code = "UNREADABLE_PAGE"
