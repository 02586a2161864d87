"""A user's labels: their names, colours and order."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec import Struct
from sqlalchemy import bindparam, delete, func, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError, InvalidFieldError
from leafpost.domain.names import clean_color, clean_name, clean_text, folded
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_articles, announce_labels
from leafpost.features.library.labelling import (
    DEFAULT_COLOR,
    SHARE_STATUS,
    create_label,
    note_change,
    put_on,
    take_off,
)
from leafpost.features.library.merging import MergeStep
from leafpost.features.library.selection import check_label
from leafpost.features.library.values import LabelNotFoundError
from leafpost.infra.db import Connection, Database, DuplicateError, bound, lock_users
from leafpost.schema.library import labels, link_labels
from leafpost.schema.sharing import shares

ShareStatus = Literal["private", "published", "paused"]
T = TypeVar("T")

DESCRIPTION_CHARACTERS = 1_000
_CHUNK = 500

_COUNT = select(func.count()).where(link_labels.c.label_id == labels.c.id).scalar_subquery()
_OF_USER = (
    select(*labels.c["id", "name", "color", "description", "position"], _COUNT.label("articles"))
    .add_columns(SHARE_STATUS)
    .outerjoin_from(labels, shares)
    .where(labels.c.user_id == bindparam("user_id"))
    .order_by(labels.c.position, labels.c.id)
)
_NAMES = _OF_USER.with_only_columns(labels.c.name, labels.c.id)
_THIS = labels.c.id == bindparam("label_id")
_ONE = _OF_USER.where(_THIS)
_PLACE = update(labels).where(_THIS).values(bound("position"))
_LINKS = select(link_labels.c.link_id).where(link_labels.c.label_id == bindparam("label_id"))
_SOME_LINKS = _LINKS.limit(_CHUNK)


class Label(Struct):
    id: int
    name: str
    color: str
    description: str
    position: int
    count: int
    share_status: ShareStatus


class LabelExistsError(ConflictError):
    code = "LABEL_ALREADY_EXISTS"
    message = "You already have a label with this name. You can merge the two."


class Labels:
    def __init__(self, db: Database, on_merge: MergeStep, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._on_merge = on_merge
        self._publisher = publisher
        self._clock = clock

    async def ids_by_name(self, user_id: int) -> dict[str, int]:
        """In order, without counting their articles."""
        return dict(await self._db.read(lambda connection: connection.all(_NAMES, user_id=user_id)))

    async def of_user(self, user_id: int) -> list[Label]:
        return [
            Label(*row)
            for row in await self._db.scan(lambda connection: connection.all(_OF_USER, user_id=user_id))
        ]

    async def get(self, user_id: int, label_id: int) -> Label:
        row = await self._db.scan(
            lambda connection: connection.first(_ONE, user_id=user_id, label_id=label_id)
        )
        if row is None:
            raise LabelNotFoundError
        return Label(*row)

    async def create(self, user_id: int, name: str, color: str | None = None, description: str = "") -> Label:
        new = _checked(name, color or DEFAULT_COLOR, description)

        def create(connection: Connection) -> int:
            label_id = create_label(connection, user_id, new["name"], new["color"], new["description"])
            announce_labels(connection, self._publisher, user_id, [label_id])
            return label_id

        return await self.get(user_id, await self._change(user_id, create))

    async def edit(
        self,
        user_id: int,
        label_id: int,
        name: str | None,
        color: str | None = None,
        description: str | None = None,
    ) -> Label:
        values = _checked(name, color, description)

        def edit(connection: Connection) -> None:
            check_label(connection, user_id, label_id)
            if values:
                connection.run(update(labels).where(labels.c.id == label_id).values(values))
            announce_labels(connection, self._publisher, user_id, [label_id])
            if name is not None:
                # Apps that sync by time learn of a new name only through its articles.
                link_ids = note_change(
                    connection, connection.scalars(_LINKS, label_id=label_id), self._clock()
                )
                announce_articles(connection, self._publisher, user_id, link_ids)

        await self._change(user_id, edit)
        return await self.get(user_id, label_id)

    async def reorder(self, user_id: int, ids: list[int]) -> None:
        """Those that are not named keep their order, after the others."""

        def reorder(connection: Connection) -> None:
            own = dict.fromkeys(connection.scalars(_OF_USER, user_id=user_id))
            if not own.keys() >= set(ids):
                raise LabelNotFoundError
            in_order = dict.fromkeys(ids) | own
            connection.run_each(
                _PLACE, [{"label_id": key, "position": at} for at, key in enumerate(in_order)]
            )
            announce_labels(connection, self._publisher, user_id, own)

        await self._change(user_id, reorder)

    async def delete(self, user_id: int, label_id: int, *, into_id: int | None = None) -> None:
        """Its articles stay, and get the other label if there is one. It is safe to repeat."""
        if into_id == label_id:
            raise InvalidFieldError("into_id", "A label cannot be merged into itself.")
        while await self._change(
            user_id, lambda connection: self._empty_some(connection, user_id, label_id, into_id)
        ):
            pass

    def _empty_some(self, connection: Connection, user_id: int, label_id: int, into_id: int | None) -> bool:
        check_label(connection, user_id, label_id)
        check_label(connection, user_id, into_id)
        link_ids = connection.scalars(_SOME_LINKS, label_id=label_id)
        if into_id:
            put_on(connection, ((link_id, into_id) for link_id in link_ids), self._clock())
        take_off(connection, link_ids, [label_id], self._clock())
        announce_articles(connection, self._publisher, user_id, link_ids)
        if len(link_ids) == _CHUNK:
            return True
        if into_id:
            self._on_merge(connection, user_id, label_id, into_id)
        connection.run(delete(labels).where(_THIS), label_id=label_id)
        announce_labels(connection, self._publisher, user_id, [label_id])
        return False

    async def _change(self, user_id: int, work: Callable[[Connection], T]) -> T:
        def change(connection: Connection) -> T:
            lock_users(connection, (user_id,))
            try:
                return work(connection)
            except DuplicateError as error:
                raise LabelExistsError from error

        return await self._db.write(change)


def _checked(name: str | None, color: str | None, description: str | None) -> dict[str, Any]:
    values = {}
    if name is not None:
        values["name"] = clean_name(name)
        values["folded_name"] = folded(values["name"])
    if color is not None:
        values["color"] = clean_color(color)
    if description is not None:
        values["description"] = clean_text(description, "description", DESCRIPTION_CHARACTERS).strip()
    return values
