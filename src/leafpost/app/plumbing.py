"""What every feature stands on."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

from leafpost.app.storage import keyset_of, open_database_of
from leafpost.app.valkey import Shared, open_shared
from leafpost.config import Settings
from leafpost.domain.clock import Clock
from leafpost.domain.protocols import Packer
from leafpost.infra.bus import Bus, relay_to
from leafpost.infra.crypto.holders import holding_keyset
from leafpost.infra.crypto.packer import KeysetPacker
from leafpost.infra.db import Database
from leafpost.infra.db.claims import open_claims
from leafpost.infra.fetch import Fetcher, FetchSettings
from leafpost.infra.mail.mailer import Mailer
from leafpost.infra.pool import Pool, trim_memory
from leafpost.infra.shared_hosts import SharedHosts


@dataclass(frozen=True)
class Plumbing:
    db: Database
    packer: Packer
    bus: Bus
    shared: Shared
    fetcher: Fetcher
    mailer: Mailer
    pool: Pool


async def open_plumbing(settings: Settings, clock: Clock, closing: AsyncExitStack) -> Plumbing:
    db = open_database_of(settings, clock())
    closing.push_async_callback(db.close)
    keyset = keyset_of(settings)
    await closing.enter_async_context(holding_keyset(db, keyset, clock))
    packer = KeysetPacker(keyset)
    bus = Bus(db, clock, relay_to(settings.nats_url, db, clock))
    claims = open_claims(db, settings.data_folder)
    closing.push_async_callback(claims.close)
    fetcher = Fetcher(
        FetchSettings(settings.fetch_allow_private_networks, settings.fetch_proxy or None),
        SharedHosts(db, claims, clock),
    )
    pool, mailer = Pool(settings.parser_processes, settings.parser_idle_seconds, trim_memory), Mailer()
    for part in (pool, fetcher, mailer):
        closing.push_async_callback(part.close)
    shared = await open_shared(settings, db, closing)
    return Plumbing(db, packer, bus, shared, fetcher, mailer, pool)
