"""Moving every secret to a new key while the instance runs."""

from collections import Counter
from contextlib import suppress
from typing import Any

from msgspec import Struct
from sqlalchemy import Column, bindparam, delete, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError
from leafpost.infra.crypto.holders import holders_elsewhere
from leafpost.infra.crypto.keyset import Keyset, SealedValueError
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import SEALING, KeysetPacker, check_keyset, opens, proof_of
from leafpost.infra.db import Connection, Database, among, bound
from leafpost.schema import metadata
from leafpost.schema.columns import is_sealed
from leafpost.schema.keys import sealing

_CHUNK = 100

_LOCKED = SEALING.with_for_update()
_SWITCH = update(sealing).values(bound("key_id", "proof", "previous_proof"))
_FINISH = update(sealing).where(sealing.c.key_id == bindparam("new_id")).values(previous_proof=None)


class Rotated(Struct):
    key_id: int
    is_new_key: bool
    resealed: int
    unreadable: Counter[str]
    """By column: values that a lost key sealed. They stay as they are."""


def sealed_columns() -> list[Column[Any]]:
    return [column for table in metadata.sorted_tables for column in table.c if is_sealed(column)]


class Rotation:
    def __init__(self, db: Database, store: KeysetStore, clock: Clock) -> None:
        self._db = db
        self._store = store
        self._packer = KeysetPacker(store)
        self._clock = clock

    async def rotate(self) -> Rotated:
        """One that was cut short is finished, with no further key."""
        rotated = await self._db.write(self._switch)
        for column in sealed_columns():
            (key,) = column.table.primary_key
            holding = select(key).where(column.is_not(None)).order_by(key)
            rows = await self._db.scan(Connection.scalars, holding)
            for start in range(0, len(rows), _CHUNK):
                done, lost = await self._db.write_bulk(self._reseal, column, rows[start : start + _CHUNK])
                rotated.resealed += done
                rotated.unreadable += Counter({str(column): lost})
        await self._db.write(lambda connection: connection.run(_FINISH, new_id=rotated.key_id))
        return rotated

    async def forget_lost_keys(self) -> bool:
        """Let the instance start without them. The values stay, in case the keyset turns up."""

        def forget(connection: Connection) -> bool:
            state, keyset = connection.first(_LOCKED), self._store.load()
            if state is None or opens(keyset, state.proof, state.previous_proof):
                return False
            ours = keyset.key_ids if keyset else []
            for place, key_ids in holders_elsewhere(connection, self._store, self._clock()):
                if state.key_id in key_ids.difference(ours):
                    raise ConflictError(
                        f"The keyset is not lost: Leafpost is running with it on {place}. Take it from there."
                    )
            connection.run(delete(sealing))
            return True

        return await self._db.write(forget)

    def _switch(self, connection: Connection) -> Rotated:
        state = connection.first(_LOCKED) or self._packer.adopt(connection)
        keyset = check_keyset(self._store, state.proof, state.previous_proof)
        assert keyset
        if state.previous_proof:
            return Rotated(state.key_id, True, 0, Counter())
        holders = holders_elsewhere(connection, self._store, self._clock())
        if keyset.primary_id == state.key_id:
            if holders or not self._store.is_file:
                return Rotated(state.key_id, False, 0, Counter())
            # The old key stays one more turn, for values that a process has read and not yet opened.
            old = keyset.only(state.key_id)
            keyset = self._store.change_file(lambda _: Keyset.generate().also_opening(old))
        if lacking := sorted({place for place, key_ids in holders if keyset.primary_id not in key_ids}):
            raise ConflictError(
                f"Leafpost is running without the new key on {', '.join(lacking)}. Nothing was changed. "
                "Restart it there with the new KEYSET, and run this again."
            )
        connection.run(_SWITCH, key_id=keyset.primary_id, proof=proof_of(keyset), previous_proof=state.proof)
        return Rotated(keyset.primary_id, True, 0, Counter())

    def _reseal(self, connection: Connection, column: Column[Any], rows: list[Any]) -> tuple[int, int]:
        """How many were sealed again, and how many could not be opened."""
        (key,) = column.table.primary_key
        held = select(key, column).where(among(key, "rows"), column.is_not(None)).order_by(key)
        replace = update(column.table).where(key == bindparam("row")).values({column: bindparam("value")})
        found, changes = connection.all(held.with_for_update(key_share=True), rows=rows), []
        for row, sealed in found:
            with suppress(SealedValueError):
                secret = self._packer.unpack(column, row, sealed)
                changes.append({"row": row, "value": self._packer.pack(connection, column, row, secret)})
        connection.run_each(replace, changes)
        return len(changes), len(found) - len(changes)
