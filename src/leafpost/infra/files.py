import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from leafpost.domain.errors import UnavailableError


@contextmanager
def locked(path: Path) -> Iterator[int]:
    """One process at a time holds this file or folder. Gives its descriptor."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def replacing(file: Path, partial_prefix: str = ".leafpost-") -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, and only its owner may read it."""
    try:
        if file.exists() and not file.is_file():  # A pipe or a device must not be replaced.
            with file.open("wb") as stream:
                yield stream
            return
        target = file.resolve()
        with NamedTemporaryFile(dir=target.parent, prefix=partial_prefix, delete=False) as partial:
            try:
                yield partial
                partial.flush()
                os.fsync(partial.fileno())
                Path(partial.name).replace(target)
            finally:
                Path(partial.name).unlink(missing_ok=True)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise UnavailableError(f"{file} cannot be written: {error.strerror}.") from error
