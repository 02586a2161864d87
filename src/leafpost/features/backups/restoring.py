"""A backup goes into the schema that it was made from, and is then migrated as any database is."""

from pathlib import Path
from typing import IO

from sqlalchemy import func, select, update

from leafpost.domain.errors import ConflictError, SetupError
from leafpost.features.backups.tables import NOT_DATA, tables_at
from leafpost.features.search.rebuilding import fill_index
from leafpost.formats.backup import BackupReader, BadBackupError, Header, NewerBackupError
from leafpost.infra.crypto.keyset import Keyset
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import opens
from leafpost.infra.db import Connection
from leafpost.infra.db.migrate import is_known
from leafpost.infra.db.whole import Copier
from leafpost.infra.db.whole.replacing import replacement_of
from leafpost.infra.leases import RELEASED
from leafpost.infra.signing_keys import forget_signing_key
from leafpost.infra.valkey.namespace import VALKEY_KEY
from leafpost.schema import metadata

_FEWEST_IDS_SKIPPED = 1_000_000
# A schema that is read from an older migration takes any integer key for a counter, even a hash.
_LARGEST_ID = 2**63 - 1


class HoldsDataError(ConflictError):
    code = "DATABASE_HOLDS_DATA"
    message = (
        "This database already holds data, so nothing was changed. "
        "Restore into an empty one: name another DATA_DIR or DATABASE_URL."
    )


class InUseError(ConflictError):
    code = "DATABASE_IN_USE"
    message = (
        "Leafpost is running on this database, so nothing was changed. "
        "Stop its servers and workers, and restore again."
    )


def restore_backup(
    source: IO[bytes], database: Path | str, store: KeysetStore
) -> tuple[Header, dict[str, int]]:
    """All of it or nothing. Gives each table's number of rows too."""
    reader = BackupReader(source)
    header = reader.header
    if not is_known(header.revision):
        raise NewerBackupError(f"This backup was made by a newer Leafpost, {header.version}. Upgrade first.")
    present = store.load()
    if not store.is_file and not opens(present, *header.proofs):
        raise SetupError(
            "KEYSET does not open the secrets in this backup, so nothing was changed. Restore with KEYSET "
            f"unset: the backup's own keyset is then written to {store.path}."
        )
    with replacement_of(database) as new:
        if not new.claim_if_empty(but_for=NOT_DATA):
            raise HoldsDataError
        if new.is_in_use:  # It would go on with the signing keys of the empty database.
            raise InUseError
        new.start_again_at(header.revision)
        _load(reader, new.copier)
        new.migrate("head")
        _part_from_the_source(new.copier.connection)
        with new.copier.filling("search_index"):
            fill_index(new.copier.connection)
        counts = {
            name: new.copier.connection.scalar(select(func.count()).select_from(table))
            for name, table in metadata.tables.items()
        }
        # Before the commit, so that the data is never there without it. No key is ever overwritten.
        if store.is_file and header.keyset:
            store.change_file(Keyset(header.keyset).also_opening)
    return header, counts


def _load(reader: BackupReader, copier: Copier) -> None:
    tables = tables_at(reader.header.revision)
    for stored, rows in reader.tables():
        table = tables.pop(stored.name, None)
        if table is None or sorted(stored.columns) != sorted(table.c.keys()):
            raise _mismatch(stored.name)
        places = [stored.columns.index(column.name) for column in table.c]
        copier.load(table, ([row[place] for place in places] for row in rows))
        if stored.last_id is not None:
            copier.set_counter(table, _past_later_ids(stored.last_id))
    if tables:
        raise _mismatch(min(tables))


def _past_later_ids(last_id: int) -> int:
    """The source went on drawing ids, and apps still know them. None may come to mean another row."""
    # No further, since some apps keep an id in 32 bits.
    return min(last_id + _FEWEST_IDS_SKIPPED + last_id // 10, _LARGEST_ID)


def _mismatch(name: str) -> BadBackupError:
    return BadBackupError(
        f"This backup is of another build of Leafpost: its table {name} is not as expected."
    )


def _part_from_the_source(connection: Connection) -> None:
    """What its processes had leased is free here, and what they put in Valkey is not ours."""
    forget_signing_key(connection, VALKEY_KEY)
    for table in metadata.tables.values():
        if "lease_holder" in table.c:
            connection.run(update(table).where(table.c.lease_holder.is_not(None)).values(RELEASED))
