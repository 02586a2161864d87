"""Durable submissions a second, and the rate limit's memory: `python -m bench.forms`."""

import asyncio
import ipaddress
import tempfile
import time
import tracemalloc
from pathlib import Path

import aiohttp
import psutil

from leafpost.domain.clock import HOUR
from leafpost.infra.ratelimit import Rate, RateLimiter
from tests.support.forms import CONTACT, NO_MAIL, ORIGIN, form, forms_config
from tests.support.servers import Process

CLIENTS, EACH = 16, 300
ADDRESSES = 1_000_000


async def submit(url: str, each: int) -> None:
    async def client() -> None:
        async with aiohttp.ClientSession(headers={"Origin": ORIGIN}, raise_for_status=True) as session:
            for _ in range(each):
                async with session.post(url, json=CONTACT) as answer:
                    await answer.read()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))


def submissions(title: str, owner: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        config = forms_config(Path(folder), NO_MAIL, form(owner=owner))
        with Process(Path(folder) / "data", "--no-worker", **config) as server:
            admin, url = server.add_user("bench", "--admin"), f"{server.origin}/forms/contact"
            asyncio.run(submit(url, 1))
            usage = psutil.Process(server.process.pid)
            cpu, started = sum(usage.cpu_times()[:2]), time.perf_counter()
            asyncio.run(submit(url, EACH))
            seconds, cpu = time.perf_counter() - started, sum(usage.cpu_times()[:2]) - cpu
            server.kill()
            server.start()
            with_counts = server.sign_in(admin).data("/api/admin/forms")
            assert with_counts[0]["counts"]["waiting"] == CLIENTS * (EACH + 1)
    count = CLIENTS * EACH
    print(f"{title:26} {count / seconds:6.0f} a second, {cpu / count * 1e3:.2f} ms of server CPU each")


async def limiter_memory() -> None:
    limiter, rate = RateLimiter(), Rate(10, 10 / HOUR)
    tracemalloc.start()
    for number in range(1, ADDRESSES + 1):
        await limiter.take("contact", str(ipaddress.IPv4Address(number)), rate)
        if number % (ADDRESSES // 4) == 0:
            print(f"{number:9,} addresses        {tracemalloc.get_traced_memory()[0] / 1e6:6.1f} MB")


def main() -> None:
    submissions("submissions", None)
    submissions("with an owner's feed", "bench")
    asyncio.run(limiter_memory())


if __name__ == "__main__":
    main()
