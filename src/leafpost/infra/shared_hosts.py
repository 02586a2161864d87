"""Manners towards each host, kept by all the processes of an instance together."""

import asyncio
import hashlib
import random
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from sqlalchemy import bindparam, delete, select

from leafpost.domain.clock import Clock
from leafpost.infra.db import Connection, Database, among, bound, upsert
from leafpost.infra.db.claims import Claims
from leafpost.infra.fetch.errors import held_error
from leafpost.infra.fetch.hosts import REQUESTS_PER_HOST, Host
from leafpost.infra.together import Together
from leafpost.schema.hosts import host_holds

_ASK_AGAIN_SECONDS = (0.01, 0.05)

_HELD_UNTIL = select(*host_holds.c["host", "held_until"]).where(among(host_holds.c.host, "hosts"))
_HOLD = upsert(
    lambda insert: (
        insert(host_holds)
        .values(bound("host", "held_until"))
        .on_conflict_do_update(
            index_elements=["host"],
            set_=bound("held_until"),
            where=host_holds.c.held_until < bindparam("held_until"),
        )
    )
)
_FORGET_PAST = delete(host_holds).where(host_holds.c.held_until < bindparam("now"))


class SharedHosts:
    def __init__(self, db: Database, claims: Claims, clock: Clock) -> None:
        self._db = db
        self._claims = claims
        self._clock = clock
        self._ours: set[int] = set()
        self._holds: Together[str, int | None] = Together(lambda hosts: db.read(_held_until, hosts))

    @asynccontextmanager
    async def turn(self, host: Host) -> AsyncIterator[None]:
        name = _name(host)
        with await self._wait_for_turn(name):
            # Only now: the request that had this turn before may have been told to wait.
            until = await self._holds.ask(name)
            if until and (seconds := until - self._clock()) > 0:
                raise held_error(seconds)
            yield

    async def hold(self, host: Host, seconds: int) -> None:
        def hold(connection: Connection) -> None:
            now = self._clock()
            connection.run(_FORGET_PAST, now=now)
            connection.run(_HOLD, host=_name(host), held_until=now + seconds)

        await self._db.write(hold)

    async def _wait_for_turn(self, name: str) -> ExitStack:
        """Closing the result ends the turn."""
        first = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest()) * REQUESTS_PER_HOST
        while True:
            for key in range(first, first + REQUESTS_PER_HOST):
                if key not in self._ours:
                    with ExitStack() as turn:
                        self._ours.add(key)
                        turn.callback(self._ours.remove, key)
                        turn.callback(self._claims.release, key)
                        if await self._claims.take(key):
                            return turn.pop_all()
            await asyncio.sleep(random.uniform(*_ASK_AGAIN_SECONDS))


def _held_until(connection: Connection, hosts: list[str]) -> list[int | None]:
    return list(map(dict(connection.all(_HELD_UNTIL, hosts=hosts)).get, hosts))


def _name(host: Host) -> str:
    return f"{host[0]}:{host[1]}"
