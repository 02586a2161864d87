import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

_AT_ONCE = 2


class Passwords:
    """Argon2id with OWASP's parameters. Each hash takes 46 MiB, so only a few run at once."""

    def __init__(self, memory_kib: int = 46 * 1024) -> None:
        # Of OWASP's equivalent settings, the one above 32 MiB: glibc returns such a block to the system
        # at once, but keeps a smaller one in each thread's heap, where not even malloc_trim frees it.
        self._hasher = PasswordHasher(time_cost=1, memory_cost=memory_kib, parallelism=1)
        self._threads = ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="passwords")

    async def hash(self, password: str) -> str:
        return await asyncio.wrap_future(self._threads.submit(self._hasher.hash, _as_bytes(password)))

    async def verify(self, stored: str | None, password: str) -> bool:
        """`stored` is None for an unknown user, who takes as long to refuse as a known one."""
        if stored is None:
            await self.hash(password)
            return False
        try:
            return await asyncio.wrap_future(
                self._threads.submit(self._hasher.verify, stored, _as_bytes(password))
            )
        except (VerificationError, InvalidHashError):
            return False


def _as_bytes(password: str) -> bytes:
    # Keyboards differ in how they encode the same accented letter.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
