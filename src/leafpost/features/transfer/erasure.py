"""Deleting an account with all that is its own. Articles that others have stay."""

from leafpost.features.accounts.users import Users
from leafpost.features.feeds.sweeping import Sweeping
from leafpost.features.library.purging import Purging
from leafpost.infra.bus import forget_events_of
from leafpost.infra.db import Connection, Database, lock_users
from leafpost.infra.jobs import Jobs, Run

ERASE_USER = "erase-user"


class Erasure:
    def __init__(self, db: Database, jobs: Jobs, users: Users, purging: Purging, sweeping: Sweeping) -> None:
        self._db = db
        self._jobs = jobs
        self._users = users
        self._purging = purging
        self._sweeping = sweeping

    async def erase(self, user_id: int) -> None:
        def lock_out(connection: Connection) -> Run:
            self._users.store_ban(connection, user_id, True)
            # The job is nobody's, or it would be deleted with its user.
            return self._jobs.create(connection, None, ERASE_USER, user_id)

        await self._jobs.complete(await self._db.write(lock_out), self.run)

    async def run(self, run: Run) -> None:
        user_id = await self._jobs.given(run, int)
        await self._purging.everything_of(user_id)
        await self._db.write(self._delete, user_id)
        await self._sweeping.unfollowed_feeds(of_owner=user_id)

    def _delete(self, connection: Connection, user_id: int) -> None:
        lock_users(connection, (user_id,))
        forget_events_of(connection, user_id)
        self._users.remove(connection, user_id)
