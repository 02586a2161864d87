"""Renaming, moving, pausing, unsubscribing and its Undo."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType
from sqlalchemy import select, update

from leafpost.domain.clock import DAY, Clock
from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.names import clean_name, clean_text
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.listing import FullText
from leafpost.features.feeds.moves import Moves
from leafpost.features.feeds.resting import wake_feeds
from leafpost.features.feeds.sources import clean_url, lock_feeds
from leafpost.features.library.delivery import Delivery
from leafpost.features.library.selection import check_category
from leafpost.features.library.settling import Settling
from leafpost.features.library.values import FeedNotFoundError
from leafpost.formats.pages.read import check_selector
from leafpost.infra.db import Connection, Database, among, lock_users
from leafpost.infra.jobs import Run
from leafpost.schema.feeds import subscriptions

UNDO_WINDOW = DAY
_EMOJI_CHARACTERS = 16
_SELECTOR_CHARACTERS = 500


class Edit(Struct):
    name: str | UnsetType | None = UNSET
    icon: str | UnsetType | None = UNSET
    category_id: int | UnsetType | None = UNSET
    is_active: bool | UnsetType = UNSET
    full_text: FullText | UnsetType = UNSET
    selector: str | UnsetType | None = UNSET

    def columns(self) -> dict[str, Any]:
        """Raises if a value is not valid."""
        values = {
            "name": clean_name(self.name) if isinstance(self.name, str) else self.name,
            "icon": _clean_icon(self.icon) if isinstance(self.icon, str) else self.icon,
            "category_id": self.category_id,
            "is_active": self.is_active,
            "full_text": self.full_text,
            "selector": clean_selector(self.selector) if isinstance(self.selector, str) else self.selector,
        }
        return {column: value for column, value in values.items() if value is not UNSET}


class Editing:
    """Each method passes over stale ids, and fails only if none of them is the user's."""

    def __init__(
        self,
        db: Database,
        moves: Moves,
        delivery: Delivery,
        settling: Settling,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._moves = moves
        self._delivery = delivery
        self._settling = settling
        self._publisher = publisher
        self._clock = clock

    async def check(self, user_id: int, edit: Edit) -> None:
        """Raise now what `edit` would raise."""
        await self._db.read(check_category, user_id, edit.columns().get("category_id"))

    async def edit(self, user_id: int, ids: list[int], edit: Edit) -> None:
        if columns := edit.columns():
            await self._change(user_id, ids, columns, of_removed=False)

    async def unsubscribe(self, user_id: int, ids: list[int]) -> None:
        await self._change(user_id, ids, {"removed_at": self._clock()}, of_removed=False)

    async def restore(self, user_id: int, ids: list[int]) -> None:
        await self._change(user_id, ids, {"removed_at": None}, of_removed=True)

    async def _change(self, user_id: int, ids: list[int], columns: dict[str, Any], of_removed: bool) -> None:
        removed_at = subscriptions.c.removed_at
        state = removed_at > self._clock() - UNDO_WINDOW if of_removed else removed_at.is_(None)
        these = (among(subscriptions.c.id, "ids"), subscriptions.c.user_id == user_id, state)

        def change(connection: Connection) -> Run | None:
            if of_removed or columns.get("is_active"):
                feed_ids = connection.scalars(select(subscriptions.c.feed_id).where(*these), ids=ids)
                lock_feeds(connection, feed_ids)
                wake_feeds(connection, feed_ids)
            lock_users(connection, (user_id,))
            before = connection.all(select(subscriptions).where(*these), ids=ids)
            if not before:
                raise FeedNotFoundError
            check_category(connection, user_id, columns.get("category_id"))
            connection.run(update(subscriptions).where(*these).values(columns), ids=ids)
            announce_feeds(connection, self._publisher, user_id, [old.id for old in before])
            for old in before:
                if of_removed or (columns.get("is_active") and not old.is_active):
                    self._moves.catch_up(connection, old)
                if any(
                    columns.get(name, value) != value
                    for name, value in (("full_text", old.full_text), ("selector", old.selector))
                ):
                    self._delivery.apply_text_options(connection, old)
            unsettled = [
                old.id
                for old in before
                if "removed_at" in columns or columns.get("category_id", old.category_id) != old.category_id
            ]
            return self._settling.record(connection, user_id, unsettled)

        await self._settling.complete(await self._db.write(change))


def clean_selector(typed: str) -> str | None:
    if selector := clean_text(typed, "selector", _SELECTOR_CHARACTERS).strip():
        check_selector(selector)
    return selector or None


def _clean_icon(typed: str) -> str:
    icon = typed.strip()
    if icon.lower().startswith(("http://", "https://")):
        return clean_url(icon, "icon")
    if len(icon) > _EMOJI_CHARACTERS:
        raise InvalidFieldError("icon", "An icon is an emoji, or an image's http(s) address.")
    return clean_name(icon, "icon")
