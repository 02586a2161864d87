"""Deleting an account with all that is its own. Articles that others have stay."""

import asyncio
from typing import NamedTuple

from sqlalchemy import BindParameter, bindparam, select, union

from leafpost.domain.clock import Clock
from leafpost.features.accounts.users import Users
from leafpost.features.feeds.sweeping import Sweeping
from leafpost.features.library.purging import Purging
from leafpost.features.library.snapshots import remove_snapshots_if_unused
from leafpost.features.notifications.gathering import lane_of
from leafpost.infra.bus import forget_events_of
from leafpost.infra.db import Connection, Database, among, lock_users
from leafpost.infra.jobs import Jobs, Run
from leafpost.infra.media import remove_if_unused
from leafpost.infra.outbox import Outbox
from leafpost.schema.digests import digest_letters
from leafpost.schema.feeds import feeds
from leafpost.schema.infra import outbox
from leafpost.schema.library import articles, link_files, links
from leafpost.schema.newsletters import newsletter_files
from leafpost.schema.notifications import destinations

ERASE_USER = "erase-user"

_WAIT_FOR_A_CHECK_SECONDS = 0.5

_USER: BindParameter[int] = bindparam("user_id")
_IS_PRIVATE = feeds.c.owner_id == _USER
_SNAPSHOTS = union(
    *(
        select(articles.c.id)
        .join_from(links, articles, articles.c.id == column)
        .where(links.c.user_id == _USER, articles.c.feed_id.is_(None))
        for column in links.c["article_id", "shown_id"]
    )
)
_FILES = union(
    select(link_files.c.file_hash).where(link_files.c.user_id == _USER),
    select(newsletter_files.c.file_hash)
    .select_from(newsletter_files.join(articles).join(feeds))
    .where(_IS_PRIVATE),
    select(feeds.c.icon_hash).where(_IS_PRIVATE, feeds.c.icon_hash.is_not(None)),
)
_DESTINATIONS = select(destinations.c.id).where(destinations.c.user_id == _USER)
_MESSAGES = select(outbox.c.id).where(
    among(outbox.c.lane, "lanes")
    | outbox.c.id.in_(select(digest_letters.c.outbox_id).where(digest_letters.c.user_id == _USER))
)
_BEING_CHECKED = select(feeds.c.id).where(_IS_PRIVATE, feeds.c.lease_until >= bindparam("now")).limit(1)


class _Belongings(NamedTuple):
    """What no foreign key ties to the user."""

    snapshots: list[int]
    files: list[str]
    messages: list[int]


class Erasure:
    def __init__(
        self,
        db: Database,
        jobs: Jobs,
        users: Users,
        purging: Purging,
        sweeping: Sweeping,
        outbox: Outbox,
        clock: Clock,
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._users = users
        self._purging = purging
        self._sweeping = sweeping
        self._outbox = outbox
        self._clock = clock

    async def erase(self, user_id: int) -> None:
        await self._jobs.complete(await self._db.write(self._lock_out, user_id, None), self.run)

    async def begin(self, user_id: int, by: int) -> None:
        """Asking again does no harm, and finishes what a failed job left."""
        self._jobs.start(await self._db.write(self._lock_out, user_id, by), self.run)

    async def run(self, run: Run) -> None:
        """Snapshots and files that an interrupted attempt lost track of go with the housekeeping."""
        user_id = await self._jobs.given(run, int)
        belongings = await self._db.scan(_belongings, user_id)
        await self._purging.everything_of(user_id)
        await self._db.write(self._delete, user_id, belongings.messages)
        # A private feed cannot go while it is leased, perhaps by another process.
        while await self._db.scan(_is_being_checked, user_id, self._clock()):  # noqa: ASYNC110
            await asyncio.sleep(_WAIT_FOR_A_CHECK_SECONDS)
        await self._sweeping.unfollowed_feeds(of_owner=user_id)
        await remove_snapshots_if_unused(self._db, belongings.snapshots)
        await remove_if_unused(self._db, belongings.files, self._clock() + 1)

    def _lock_out(self, connection: Connection, user_id: int, by: int | None) -> Run:
        self._users.mark_for_deletion(connection, user_id, by)
        # The job is nobody's, or it would be deleted with its user.
        return self._jobs.create(connection, None, ERASE_USER, user_id)

    def _delete(self, connection: Connection, user_id: int, messages: list[int]) -> None:
        lock_users(connection, (user_id,))
        for message_id in messages:
            self._outbox.withdraw(connection, message_id)
        forget_events_of(connection, user_id)
        self._users.remove(connection, user_id)


def _belongings(connection: Connection, user_id: int) -> _Belongings:
    lanes = [lane_of(key) for key in connection.scalars(_DESTINATIONS, user_id=user_id)]
    return _Belongings(
        connection.scalars(_SNAPSHOTS, user_id=user_id),
        connection.scalars(_FILES, user_id=user_id),
        connection.scalars(_MESSAGES, user_id=user_id, lanes=lanes),
    )


def _is_being_checked(connection: Connection, user_id: int, now: int) -> bool:
    return connection.first(_BEING_CHECKED, user_id=user_id, now=now) is not None
