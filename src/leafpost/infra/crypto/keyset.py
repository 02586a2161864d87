"""A set of keys, on Tink. Tink takes 9 MB, so it is imported only once there is a keyset."""

import json
from collections.abc import Iterable
from typing import Any, Self

from leafpost.domain.errors import SetupError, UnavailableError


class SealedValueError(UnavailableError):
    code = "SEALED_VALUE_UNREADABLE"
    message = (
        "A stored secret cannot be opened with this server's keyset. "
        "Restore the keyset that sealed it, or enter the secret again."
    )


class Keyset:
    """It never changes. Any of its keys opens, and the primary one seals."""

    def __init__(self, text: str, problem: str = "The keyset is damaged.") -> None:
        from tink import TinkError, aead, json_proto_keyset_format, secret_key_access

        aead.register()
        try:
            handle = json_proto_keyset_format.parse(text, secret_key_access.TOKEN)
            self._aead = handle.primitive(aead.Aead)
        except TinkError:
            raise SetupError(problem) from None  # Tink's own message may quote the key.
        # Tink reads several spellings of a keyset, and writes one.
        spelled = json.loads(json_proto_keyset_format.serialize(handle, secret_key_access.TOKEN))
        self.primary_id: int = spelled["primaryKeyId"]
        self._keys = {key["keyId"]: key for key in spelled["key"] if key["status"] == "ENABLED"}

    @classmethod
    def generate(cls) -> Self:
        from tink import aead, json_proto_keyset_format, new_keyset_handle, secret_key_access

        aead.register()
        handle = new_keyset_handle(aead.aead_key_templates.AES256_GCM)
        return cls(json_proto_keyset_format.serialize(handle, secret_key_access.TOKEN))

    @property
    def key_ids(self) -> list[int]:
        return list(self._keys)

    @property
    def text(self) -> str:
        """On one line, to suit an environment variable."""
        return _spell(self.primary_id, self._keys.values())

    def only(self, key_id: int) -> "Keyset":
        return Keyset(_spell(key_id, [self._keys[key_id]]))

    def also_opening(self, other: "Keyset | None") -> "Keyset":
        return Keyset(_spell(self.primary_id, (other._keys | self._keys).values())) if other else self

    def seal(self, plaintext: bytes, context: str) -> bytes:
        return bytes(self._aead.encrypt(plaintext, context.encode()))

    def open(self, sealed: bytes, context: str) -> bytes:
        from tink import TinkError

        try:
            return bytes(self._aead.decrypt(sealed, context.encode()))
        except TinkError:
            raise SealedValueError from None


def _spell(primary_id: int, keys: Iterable[Any]) -> str:
    return json.dumps({"primaryKeyId": primary_id, "key": list(keys)}, separators=(",", ":"))
