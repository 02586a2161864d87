"""The Packer. The database says which key seals, so that all processes agree and change together."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, select

from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.infra.crypto.keyset import Keyset, SealedValueError
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.db import Connection, Row, bound, upsert
from leafpost.schema.columns import is_sealed
from leafpost.schema.keys import sealing

_PROOF = "sealing/proof"

SEALING = select(sealing)
# A rotation waits for this lock, so no value under the old key is committed behind its back.
_HELD = SEALING.with_for_update(read=True)
_ADOPT = upsert(
    lambda insert: insert(sealing).values(id=1, **bound("key_id", "proof")).on_conflict_do_nothing()
)


class WrongKeysetError(UnavailableError):
    code = SealedValueError.code
    message = (
        "This server lacks the key that secrets are sealed with, so this was not saved. "
        "Every node needs the same KEYSET."
    )


class KeysetPacker:
    def __init__(self, store: KeysetStore) -> None:
        self._store = store
        self._only = lru_cache(maxsize=1)(Keyset.only)

    def pack(
        self, connection: Connection, column: ColumnElement[Any], row: int | str, secret: bytes
    ) -> bytes:
        context = _context(column, row)
        state = connection.first(_HELD) or self.adopt(connection)
        keyset = self._store.load()
        if not keyset or not opens(keyset, state.proof):
            raise WrongKeysetError
        return self._only(keyset, state.key_id).seal(secret, context)

    def unpack(self, column: ColumnElement[Any], row: int | str, sealed: bytes) -> bytes:
        keyset = self._store.load()
        if keyset is None:
            raise SealedValueError
        return keyset.open(sealed, _context(column, row))

    def adopt(self, connection: Connection) -> Row:
        """Make ours the instance's keyset. Of two nodes that race, one wins and the other is refused."""
        keyset = self._store.load_or_create()
        connection.run(_ADOPT, key_id=keyset.primary_id, proof=proof_of(keyset))
        return connection.first(_HELD)

    def check(self, connection: Connection) -> None:
        state = connection.first(SEALING)
        check_keyset(self._store, *((state.proof, state.previous_proof) if state else ()))


def check_keyset(store: KeysetStore, *proofs: bytes | None) -> Keyset | None:
    keyset = store.load()
    if opens(keyset, *proofs):
        return keyset
    cause = f"{store.name} lacks their key" if keyset else f"KEYSET is not set and {store.name} is missing"
    raise SetupError(
        f"The secrets in this database cannot be opened: {cause}. Give every node the keyset that sealed "
        "them, in KEYSET. If it is lost for good, run `leafpost keys forget`."
    )


def proof_of(keyset: Keyset) -> bytes:
    return keyset.seal(b"", _PROOF)


def opens(keyset: Keyset | None, *proofs: bytes | None) -> bool:
    with suppress(SealedValueError):
        return all(keyset and keyset.open(proof, _PROOF) == b"" for proof in proofs if proof)
    return False


def _context(column: ColumnElement[Any], row: int | str) -> str:
    if not is_sealed(column):
        raise TypeError(f"Declare {column} with `sealed`, or a rotation would miss it.")
    return f"{column.table.name}/{row}/{column.name}"
