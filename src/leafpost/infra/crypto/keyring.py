"""The Packer, on Tink. Tink takes 9 MB, so it is imported only once there is a key to load."""

import fcntl
import os
from pathlib import Path
from typing import Protocol

from leafpost.domain.errors import SetupError, UnavailableError


class SealedValueError(UnavailableError):
    code = "SEALED_VALUE_UNREADABLE"
    message = (
        "A stored secret cannot be opened with this server's keyset. "
        "Restore the keyset that sealed it, or enter the secret again."
    )


class _Aead(Protocol):
    def encrypt(self, plaintext: bytes, associated_data: bytes) -> bytes: ...

    def decrypt(self, ciphertext: bytes, associated_data: bytes) -> bytes: ...


class Keyring:
    """Seals with the keyset given as JSON, or else the one at `path`, which the first `pack` creates."""

    def __init__(self, keyset_json: str | None, path: Path) -> None:
        self._keyset_json = keyset_json
        self._path = path
        self._aead: _Aead | None = None

    def check(self) -> None:
        """Raise SetupError if there is a keyset and it cannot be used."""
        self._load()

    def pack(self, plaintext: bytes, context: str) -> bytes:
        while (aead := self._load()) is None:
            self._create_file()
        return aead.encrypt(plaintext, context.encode())

    def unpack(self, sealed: bytes, context: str) -> bytes:
        aead = self._load()
        if aead is None:
            raise SealedValueError
        from tink import TinkError

        try:
            return aead.decrypt(sealed, context.encode())
        except TinkError:
            raise SealedValueError from None

    def _load(self) -> _Aead | None:
        if self._aead is None:
            self._aead = self._from_setting(self._keyset_json) if self._keyset_json else self._from_file()
        return self._aead

    def _from_setting(self, keyset_json: str) -> _Aead:
        return _parse(
            keyset_json,
            "KEYSET is not a Tink AEAD keyset in JSON. Set it to the whole text of a keyset file, "
            f"or unset it to use {self._path}.",
        )

    def _from_file(self) -> _Aead | None:
        try:
            keyset_json = self._path.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SetupError(
                f"The keyset file {self._path} cannot be read: {error.strerror}. "
                "Make it a file that the user who runs Leafpost can read."
            ) from error
        return _parse(
            keyset_json,
            f"The keyset file {self._path} is damaged. Restore it from a backup, "
            "or delete it and enter the feeds' passwords again.",
        )

    def _create_file(self) -> None:
        try:
            _write_once(self._path, _generate())
        except OSError as error:
            raise UnavailableError(f"The keyset file cannot be written: {error.strerror}.") from error


def _parse(keyset_json: str, problem: str) -> _Aead:
    from tink import TinkError, aead, json_proto_keyset_format, secret_key_access

    aead.register()
    try:
        keyset = json_proto_keyset_format.parse(keyset_json, secret_key_access.TOKEN)
        primitive: _Aead = keyset.primitive(aead.Aead)
    except TinkError:
        raise SetupError(problem) from None  # Tink's own message may quote the key.
    return primitive


def _generate() -> str:
    from tink import aead, json_proto_keyset_format, new_keyset_handle, secret_key_access

    aead.register()
    keyset = new_keyset_handle(aead.aead_key_templates.AES256_GCM)
    return str(json_proto_keyset_format.serialize(keyset, secret_key_access.TOKEN))


def _write_once(path: Path, text: str) -> None:
    """The file appears whole and on disk, and of two processes that race, the first one's stays."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if path.exists():
            return
        draft = path.with_name(f"{path.name}.new")
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        os.fsync(folder)
    finally:
        os.close(folder)
