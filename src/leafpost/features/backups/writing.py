"""A backup of a live instance. It migrates nothing, so it can also be taken just before a migration."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from sqlalchemy import Table, column, func, select, table

from leafpost import __version__
from leafpost.domain.errors import InvalidError
from leafpost.features.backups.tables import tables_at
from leafpost.formats import backup
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import SEALING, check_keyset
from leafpost.infra.db.opening import existing_revision
from leafpost.infra.db.whole import Copier, snapshot
from leafpost.infra.files import replacing

_REVISION = select(table("alembic_version", column("version_num")))


def backup_file(database: Path | str, store: KeysetStore, file: Path) -> AbstractContextManager[IO[bytes]]:
    own = [store.path, *(Path(f"{database}{end}") for end in ("", "-wal", "-shm"))]
    if file.resolve() in [path.resolve() for path in own]:
        raise InvalidError(f"{file} is one of the files to back up. Name another.")
    return replacing(file)


def write_backup(
    database: Path | str,
    store: KeysetStore,
    destination: AbstractContextManager[IO[bytes]],
    now: int,
    *,
    even_without_keys: bool = False,
) -> dict[str, int]:
    """Gives each table's number of rows."""
    existing_revision(database)
    with snapshot(database) as source:
        revision = source.connection.scalar(_REVISION)
        tables = tables_at(revision)
        state = source.connection.first(SEALING)
        proofs = list(filter(None, (state.proof, state.previous_proof))) if state else []
        # A backup without the keys would look whole until the day it is needed.
        keyset = store.load() if even_without_keys else check_keyset(store, *proofs)
        header = backup.Header(__version__, revision, now, keyset.text if keyset else None, proofs)
        with destination as output:
            writer = backup.BackupWriter(output, header)
            counts = {name: writer.add(_described(source, t), source.rows(t)) for name, t in tables.items()}
            writer.finish()
    return counts


def _described(source: Copier, of: Table) -> backup.Table:
    last_id = None
    if (key := of.autoincrement_column) is not None:
        last_id = max(source.counter(of) or 0, source.connection.scalar(select(func.max(key))) or 0)
    return backup.Table(str(of.name), [str(each.name) for each in of.c], last_id)
