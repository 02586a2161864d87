"""What Valkey costs a request, and a rebuild: `python -m bench.studies.valkey`. Needs valkey-server."""

import tempfile
import time
from pathlib import Path

import uvloop
from sqlalchemy import insert

from leafpost.app import open_features
from leafpost.config import load_settings
from leafpost.infra.db import bound
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.accounts import users
from tests.support.valkey import ValkeyServer

USERS, CLIENTS = 20_000, 1_000
GENERAL, STRICT = Rate(3_000, 200), Rate(10, 1 / 30)


async def taking(title: str, limiter: RateLimiter, rate: Rate, each: int) -> None:
    addresses = [str(number) for number in range(CLIENTS)] * each
    started = time.perf_counter()
    for address in addresses:
        await limiter.take(title, address, rate)
    print(f"{title:28} {(time.perf_counter() - started) / len(addresses) * 1e6:7.1f} µs a token")


async def main(folder: Path, url: str) -> None:
    settings = load_settings(environment={"DATA_DIR": str(folder), "VALKEY_URL": url})
    async with open_features(settings) as features:
        await taking("general, without Valkey", RateLimiter(), GENERAL, 100)
        await taking("strict, with Valkey", features.limiter, STRICT, 3)
        await taking("general, with Valkey", features.limiter, GENERAL, 100)
        names = ("public_id", "username", "folded_name", "password_hash")
        statement = insert(users).values(bound(*names)).values(created_at=0)
        rows = [dict.fromkeys(names, f"reader{number}") for number in range(USERS)]
        await features.db.write(lambda connection: connection.run_each(statement, rows))
        started = time.perf_counter()
        await features.projector.rebuild()
        print(f"rebuilding {USERS:,} users {time.perf_counter() - started:12.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ValkeyServer(Path(scratch) / "valkey") as server:
        empty = server.client.info()["used_memory"]
        uvloop.run(main(Path(scratch) / "data", server.url))
        print(f"memory in Valkey {(server.client.info()['used_memory'] - empty) / USERS:19.0f} bytes a user")
