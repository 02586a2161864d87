"""The checks, in order. They may run beside a server."""

from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from leafpost.features.doctor.contents import damaged_files, damaged_texts
from leafpost.features.doctor.findings import FROM_A_BACKUP, Finding, repairable
from leafpost.features.doctor.keys import key_problems
from leafpost.features.library.recounting import DERIVED
from leafpost.features.search.rebuilding import CHUNK, INDEXED, empty_index
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.db import Connection, Database
from leafpost.infra.db.integrity import find_damage, rebuild_index

T = TypeVar("T")


class Doctor:
    def __init__(self, db: Database, keyset: KeysetStore, *, repairs: bool) -> None:
        self._db = db
        self._keyset = keyset
        self._repairs = repairs

    async def examine(self) -> AsyncIterator[tuple[str, list[Finding]]]:
        """Each part, with what is wrong in it."""
        yield "Database", (findings := await self._check_integrity())
        if any(finding.fix for finding in findings):
            return  # What it holds cannot be trusted, and a write could make things worse.
        yield "Counters", await self._check_counters()
        yield "Search index", await self._check_search()
        yield "Texts", await self._db.scan(damaged_texts)
        yield "Files", await self._db.scan(damaged_files)
        yield "Keys", await self._db.scan(key_problems, self._keyset)

    async def _check_integrity(self) -> list[Finding]:
        damage = await self._db.scan(find_damage)
        if damage.other:
            return [Finding(f"It is damaged: {' '.join(damage.other[0].split())[:200]}.", FROM_A_BACKUP)]
        problems = [f"The index {name} disagrees with its table." for name in sorted(damage.indexes)]
        problems += ["The search index is damaged."] * damage.has_broken_search
        if problems and self._repairs:
            for name in damage.indexes:
                await self._db.write_bulk(rebuild_index, name)
            if damage.has_broken_search:  # The check of it then finds everything missing, and fills it.
                await self._db.write_bulk(empty_index)
            # Not of the search index: its check goes by what the connection saw of it before.
            if (left := await self._db.scan(find_damage)).indexes or left.other:
                return [Finding(problem, FROM_A_BACKUP) for problem in problems]
        return [repairable(problem, self._repairs) for problem in problems]

    async def _check_counters(self) -> list[Finding]:
        findings = []
        for derived in DERIVED:
            if wrong := await self._db.scan(derived.find_wrong):
                await self._repair(derived.repair, wrong)
                findings.append(repairable(f"Wrong for {derived.what}: {len(wrong):,}.", self._repairs))
        return findings

    async def _check_search(self) -> list[Finding]:
        count = 0
        for indexed in INDEXED:
            wrong = await self._db.scan(indexed.out_of_step)
            await self._repair(indexed.bring_in_step, wrong)
            count += len(wrong)
        return [repairable(f"Entries missing or left over: {count:,}.", self._repairs)] if count else []

    async def _repair(self, work: Callable[[Connection, list[T]], None], wrong: list[T]) -> None:
        if self._repairs:
            for start in range(0, len(wrong), CHUNK):
                await self._db.write_bulk(work, wrong[start : start + CHUNK])
