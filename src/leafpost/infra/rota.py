"""Chores that read whole tables: one worker does each, and a restart does not bring it on again."""

from collections.abc import Awaitable, Callable

from sqlalchemy import ColumnElement, Table, bindparam, func, select

from leafpost.domain.clock import Clock
from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.schema.admin import chores

IDS_IN_A_STRETCH = 250_000
_MOST_STRETCHES = 24

_THIS = chores.c.name == bindparam("name")
# One that lies further ahead than a whole period was set under a wrong clock.
_IS_DONE = (chores.c.due_at > bindparam("now")) & (chores.c.due_at <= bindparam("due_at"))
_DONE = select(chores.c.name).where(_THIS, _IS_DONE)
_CLAIM = upsert(
    lambda insert: (
        insert(chores)
        .values(bound("name", "due_at"))
        .on_conflict_do_update(index_elements=["name"], set_=bound("due_at"), where=~_IS_DONE)
    )
)
_PLACE = select(chores.c.done_up_to).where(_THIS)
_MOVE_ON = upsert(
    lambda insert: (
        insert(chores)
        .values(bound("name", "done_up_to"))
        .on_conflict_do_update(index_elements=["name"], set_=bound("done_up_to"))
    )
)


class Rota:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    async def take_turn(self, name: str, chore: Callable[[], Awaitable[None]], seconds: int) -> None:
        """Do the chore, unless some worker has begun it within the last `seconds`."""
        now = self._clock()
        turn = {"name": name, "now": now, "due_at": now + seconds}
        if await self._db.read(lambda connection: connection.first(_DONE, **turn)):
            return
        if await self._db.write_bulk(lambda connection: connection.run(_CLAIM, **turn)):
            await chore()


async def next_stretch(db: Database, name: str, table: Table) -> ColumnElement[bool]:
    """The rows that an hourly sweep is to read this time. It gets round the largest table in a day."""

    def move_on(connection: Connection) -> ColumnElement[bool]:
        highest = connection.scalar(select(func.max(table.c.id))) or 0
        after = connection.scalar(_PLACE, name=name) or 0
        up_to = after + max(IDS_IN_A_STRETCH, -(-highest // _MOST_STRETCHES))
        if after or up_to < highest:
            connection.run(_MOVE_ON, name=name, done_up_to=up_to if up_to < highest else 0)
        return (table.c.id > after) & (table.c.id <= up_to)

    return await db.write_bulk(move_on)
