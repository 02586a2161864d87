"""Each running process tells which keys it has, so that no rotation moves to one that it lacks."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import bindparam, delete, insert, select

from leafpost.domain.clock import Clock
from leafpost.domain.errors import LeafpostError, UnavailableError
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import KeysetPacker
from leafpost.infra.db import Connection, Database, bound
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.keys import keyset_holders as holders

_TELL_SECONDS = 30
_GONE_AFTER_SECONDS = 90

_IS_ALIVE = holders.c.seen_at > bindparam("now") - _GONE_AFTER_SECONDS
_ALIVE = select(holders.c.place, holders.c.key_ids).where(_IS_ALIVE)
_ARRIVE = insert(holders).values(bound("process", "place", "key_ids", "seen_at"))
_LEAVE = delete(holders).where((holders.c.process == bindparam("process")) | ~_IS_ALIVE)


@asynccontextmanager
async def holding_keyset(db: Database, store: KeysetStore, clock: Clock) -> AsyncIterator[None]:
    """Raises SetupError if the keyset does not open the stored secrets."""
    process, packer, tasks = secrets.token_hex(), KeysetPacker(store), Tasks("checking the keyset")

    def leave(connection: Connection) -> None:
        connection.run(_LEAVE, process=process, now=clock())

    def tell(connection: Connection) -> None:
        keyset = store.load()
        key_ids = " ".join(map(str, keyset.key_ids if keyset else ()))
        leave(connection)
        connection.run(_ARRIVE, process=process, place=store.place, key_ids=key_ids, seen_at=clock())

    async def keep_telling() -> None:
        while True:
            await asyncio.sleep(_TELL_SECONDS)
            try:
                await db.write(tell)
                await db.read(packer.check)  # Another node may have stored the first secret since.
            except LeafpostError as error:
                log_failure("checking the keyset", error)

    await db.read(packer.check)
    if db.dialect == "sqlite" and store.is_file:  # One disk, and so one file that all follow.
        yield
        return
    await db.write(tell)
    tasks.start(keep_telling())
    try:
        yield
    finally:
        await tasks.close()
        with suppress(UnavailableError):
            await db.write(leave)


def holders_elsewhere(connection: Connection, store: KeysetStore, now: int) -> list[tuple[str, set[int]]]:
    """The place and the key ids of each running process that does not follow our file."""
    return [
        (row.place, set(map(int, row.key_ids.split())))
        for row in connection.all(_ALIVE, now=now)
        if not (store.is_file and row.place == store.place)
    ]
