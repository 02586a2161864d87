"""What every feature stands on."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from leafpost.config import Settings
from leafpost.domain.clock import Clock
from leafpost.domain.errors import SetupError
from leafpost.infra.bus import Bus, relay_to
from leafpost.infra.crypto import Keyring
from leafpost.infra.db import Database
from leafpost.infra.db.opening import open_database
from leafpost.infra.fetch import Fetcher, FetchSettings
from leafpost.infra.mail.mailer import Mailer
from leafpost.infra.pool import Pool, trim_memory
from leafpost.infra.ratelimit import RateLimiter


@dataclass(frozen=True)
class Plumbing:
    db: Database
    packer: Keyring
    bus: Bus
    limiter: RateLimiter
    fetcher: Fetcher
    mailer: Mailer
    pool: Pool


async def open_plumbing(settings: Settings, clock: Clock, closing: AsyncExitStack) -> Plumbing:
    folder = _data_folder(settings)
    packer = Keyring(settings.keyset or None, folder / "keyset.json")
    packer.check()
    db = open_database(settings.database_url or folder / "leafpost.db")
    closing.push_async_callback(db.close)
    bus = Bus(db, clock, relay_to(settings.nats_url, db, clock))
    fetcher = Fetcher(FetchSettings(settings.fetch_allow_private_networks, settings.fetch_proxy or None))
    pool, mailer = Pool(on_idle=trim_memory), Mailer()
    for part in (pool, fetcher, mailer):
        closing.push_async_callback(part.close)
    limiter = RateLimiter(settings.rate_limiter_enabled)
    return Plumbing(db, packer, bus, limiter, fetcher, mailer, pool)


def _data_folder(settings: Settings) -> Path:
    folder = settings.data_folder
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"DATA_DIR ({folder}) cannot be created: {error.strerror}. Name another folder."
        ) from error
    return folder
