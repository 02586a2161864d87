"""Whether this process's keyset opens every secret."""

from typing import Any

from sqlalchemy import Column, select

from leafpost.domain.errors import SetupError
from leafpost.features.doctor.findings import Finding
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import SEALING, KeysetPacker
from leafpost.infra.crypto.rotation import sealed_columns
from leafpost.infra.db import Connection
from leafpost.infra.db.chunks import in_chunks

_FOR_OTHERS = 0o077


def key_problems(connection: Connection, store: KeysetStore) -> list[Finding]:
    packer = KeysetPacker(store)
    try:
        packer.check(connection)
    except SetupError as error:
        return [Finding("The keyset cannot be used.", error.message)]
    findings = []
    if store.is_file and store.path.exists() and store.path.stat().st_mode & _FOR_OTHERS:
        findings.append(Finding("The keyset file is open to other users.", f"Run `chmod 600 {store.path}`."))
    if (state := connection.first(SEALING)) and state.previous_proof:
        findings.append(Finding("A rotation has not finished.", "Run `leafpost keys rotate`."))
    for column in sealed_columns():
        if count := _unreadable(connection, packer, column):
            fix = "Put their key back into the keyset, or have their owners enter them again."
            findings.append(Finding(f"Secrets in {column} that no key opens: {count:,}.", fix))
    return findings


def _unreadable(connection: Connection, packer: KeysetPacker, column: Column[Any]) -> int:
    count = 0
    for rows in in_chunks(
        connection, select(*column.table.primary_key, column).where(column.is_not(None)), 500
    ):
        for key, sealed in rows:
            try:
                packer.unpack(column, key, sealed)
            except SealedValueError:
                count += 1
    return count
