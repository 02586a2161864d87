"""Where a process gets its keyset: from the setting, or else from a file that it follows."""

import os
import socket
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.infra.crypto.keyset import Keyset
from leafpost.infra.files import locked


class KeysetStore:
    def __init__(self, setting: str, path: Path) -> None:
        self._setting = setting
        self.path = path
        self._parse = lru_cache(maxsize=1)(Keyset)
        self.is_file = not setting
        self.name = f"the keyset file {path}" if self.is_file else "KEYSET"
        self.place = f"{socket.gethostname()} ({path.resolve() if self.is_file else 'KEYSET'})"

    def __reduce__(self) -> tuple[type, tuple[str, Path]]:
        return KeysetStore, (self._setting, self.path)

    def load(self) -> Keyset | None:
        """The file is read each time, so a running process has a new key as soon as it is there."""
        if self._setting:
            return self._parse(
                self._setting,
                "KEYSET is not a Tink AEAD keyset in JSON. Set it to what `leafpost keys new` prints, "
                f"or unset it to use {self.path}.",
            )
        try:
            text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SetupError(
                f"The keyset file {self.path} cannot be read: {error.strerror}. "
                "Make it a file that the user who runs Leafpost can read."
            ) from error
        return self._parse(
            text,
            f"The keyset file {self.path} is damaged. Put back a copy of it. If there is none, "
            "delete it and run `leafpost keys forget`.",
        )

    def load_or_create(self) -> Keyset:
        return self.load() or self.change_file(lambda present: present or Keyset.generate())

    def change_file(self, change: Callable[[Keyset | None], Keyset]) -> Keyset:
        """One process at a time changes it, and it appears whole and on disk."""
        try:
            with locked(self.path.parent) as folder:
                present = self.load()
                if (keyset := change(present)) is not present:
                    self._replace_file(keyset.text, os.fstat(folder))
                    os.fsync(folder)
                return keyset
        except OSError as error:
            raise UnavailableError(f"The keyset file cannot be written: {error.strerror}.") from error

    def _replace_file(self, text: str, folder: os.stat_result) -> None:
        owner = self.path.stat() if self.path.exists() else folder
        draft = self.path.with_name(f"{self.path.name}.new")
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("w", encoding="utf-8") as file:
            if os.geteuid() == 0:  # A command under sudo must not lock the server out.
                os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)
