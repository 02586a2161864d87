"""Reading a user's views: from this node's cache, else from Valkey, else from the database."""

from contextlib import suppress
from functools import partial

from msgspec import Struct

from leafpost.domain.clock import MINUTE
from leafpost.domain.errors import UnauthenticatedError
from leafpost.domain.events import UserView
from leafpost.features.accounts.tokens import Caller
from leafpost.features.modules.modules import Module, stamp_of, with_defaults
from leafpost.features.projection.source import views_of
from leafpost.features.projection.store import (
    Change,
    StoredViews,
    ViewStore,
    corrections,
    fields_of,
    views_in,
)
from leafpost.infra.cache import Cache
from leafpost.infra.db import Database
from leafpost.infra.tasks import Tasks
from leafpost.infra.valkey.link import ValkeyAwayError


class OwnViews(Struct, frozen=True):
    user: UserView
    modules: dict[str, Module]
    modules_stamp: int


class Views:
    """A copy is served only if it agrees with the row that signed the caller in.

    That row was read for this very request, so no lost event, lagging node or old snapshot can show
    a user anything older than their last write.
    """

    def __init__(self, db: Database, store: ViewStore | None) -> None:
        self._db = db
        self._store = store
        self._cache: Cache[int, OwnViews] = Cache(size=10_000, ttl=5 * MINUTE)
        self._repairs = Tasks("repairing a view")

    async def of(self, caller: Caller) -> OwnViews:
        """As they were when the request began, or newer."""
        user_id = caller.user.id
        if cached := self._cache.peek(user_id):
            if _agrees(cached, caller):
                return cached
            self._cache.invalidate(user_id)
        views = await self._cache.get_or_load(user_id, partial(self._load, caller))
        # The load may have been another request's, begun before a write.
        return views if _agrees(views, caller) else await self._load(caller)

    async def close(self) -> None:
        self._cache.close()
        await self._repairs.close()

    async def _load(self, caller: Caller) -> OwnViews:
        user_id, seen = caller.user.id, None
        if self._store:
            with suppress(ValkeyAwayError):
                seen = await self._store.read(user_id)
        if seen and (projected := views_in(seen)) and _agrees(views := _completed(projected), caller):
            return views
        truth = (await self._db.read(views_of, [user_id])).get(user_id)
        if truth is None:  # Deleted during this request.
            raise UnauthenticatedError
        if self._store and seen is not None:
            self._repairs.start(_repair(self._store, corrections(user_id, seen, fields_of(truth))))
        return _completed(truth)


async def _repair(store: ViewStore, changes: list[Change]) -> None:
    with suppress(ValkeyAwayError):
        await store.write(changes)


def _completed(stored: StoredViews) -> OwnViews:
    return OwnViews(stored.user, with_defaults(stored.modules), stamp_of(stored.modules))


def _agrees(views: OwnViews, caller: Caller) -> bool:
    held, own = views.user, caller.user
    is_same_user = (held.username, held.is_admin, held.status) == (own.username, own.is_admin, "active")
    return is_same_user and views.modules_stamp == caller.modules_stamp
