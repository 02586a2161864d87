"""The users screen and a scrape on a large SQLite instance. Times are CPU time."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable

from sqlalchemy import text

from leafpost.app import open_features
from leafpost.config import Settings
from leafpost.infra.meter import Meter

SIZE = 100_000
NUMBERS = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {SIZE}) "
# A feed for each user. One in twenty is failing, and one in a hundred is due.
FILL = (
    "INSERT INTO users (public_id, username, folded_name, folded_email, password_hash, created_at)"
    " SELECT i, 'user' || i, 'user' || i, i || '@example.org', '', 0 FROM n",
    "INSERT INTO feeds (address_key, url, host, created_at, next_check_at, error_code)"
    " SELECT i, i, i, 0, iif(i % 100, 1 << 40, 1), iif(i % 20, NULL, 'dns') FROM n",
    "INSERT INTO subscriptions (user_id, feed_id, created_at) SELECT i, i, 0 FROM n",
)


async def measure(name: str, work: Callable[[], Awaitable[object]]) -> None:
    await work()
    started = time.process_time()
    for _ in range(5):
        await work()
    print(f"{name}: {(time.process_time() - started) * 200:.1f} ms")


async def main(folder: str) -> None:
    async with open_features(Settings(data_dir=folder)) as features:
        await features.db.write(lambda connection: [connection.run(text(NUMBERS + sql)) for sql in FILL])
        await measure("a late page of users", lambda: features.directory.page("", None, "user9", 25))
        await measure("a search that finds nobody", lambda: features.directory.page("zz", None, "", 25))
        await measure("a scrape", features.metrics.scrape)
    meter, started = Meter(), time.process_time()
    for _ in range(SIZE):
        meter.request("api", 200, 0.003)
    print(f"counting a request: {(time.process_time() - started) / SIZE * 1e6:.1f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(temporary))
