"""Deleting an account with all that is its own. Articles that others have stay."""

from leafpost.features.accounts.users import delete_user, store_ban
from leafpost.features.feeds.sweeping import Sweeping
from leafpost.features.library.purging import Purging
from leafpost.infra.bus import forget_events_of
from leafpost.infra.db import Connection, Database
from leafpost.infra.jobs import Jobs, Run

ERASE_USER = "erase-user"


class Erasure:
    def __init__(self, db: Database, jobs: Jobs, purging: Purging, sweeping: Sweeping) -> None:
        self._db = db
        self._jobs = jobs
        self._purging = purging
        self._sweeping = sweeping

    async def erase(self, user_id: int) -> None:
        def lock_out(connection: Connection) -> Run:
            store_ban(connection, user_id, True)
            # The job is nobody's, or it would be deleted with its user.
            return self._jobs.create(connection, None, ERASE_USER, user_id)

        await self._jobs.complete(await self._db.write(lock_out), self.run)

    async def run(self, run: Run) -> None:
        user_id = await self._jobs.given(run, int)
        await self._purging.everything_of(user_id)
        await self._db.write(_delete, user_id)
        await self._sweeping.unfollowed_feeds(of_owner=user_id)


def _delete(connection: Connection, user_id: int) -> None:
    delete_user(connection, user_id)
    forget_events_of(connection, user_id)
