"""Durable submissions a second, and the rate limit's memory: `python -m bench.studies.forms`."""

import asyncio
import ipaddress
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import aiohttp

from bench.harness.figures import Figure, flatness, report
from bench.harness.usage import own_seconds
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


def submissions(title: str, owner: str | None) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        config = forms_config(Path(folder), NO_MAIL, form(owner=owner))
        with Process(Path(folder) / "data", "--no-worker", **config) as server:
            admin, url = server.add_user("bench", "--admin"), f"{server.origin}/forms/contact"
            asyncio.run(submit(url, 1))
            cpu, started = own_seconds(server.process.pid), time.perf_counter()
            asyncio.run(submit(url, EACH))
            seconds, cpu = time.perf_counter() - started, own_seconds(server.process.pid) - cpu
            server.kill()
            server.start()
            with_counts = server.sign_in(admin).data("/api/admin/forms")
            assert with_counts[0]["counts"]["waiting"] == CLIENTS * (EACH + 1)
    count = CLIENTS * EACH
    note = f"{cpu / count * 1e3:.2f} ms of server CPU each"
    return Figure(title, count / seconds, "a second", at_least=500, note=note)


async def limiter_memory() -> Figure:
    limiter, rate, samples = RateLimiter(), Rate(10, 10 / HOUR), []
    tracemalloc.start()
    for number in range(1, ADDRESSES + 1):
        await limiter.take("contact", str(ipaddress.IPv4Address(number)), rate)
        if number % (ADDRESSES // 4) == 0:
            samples.append(tracemalloc.get_traced_memory()[0] / 1e6)
    tracemalloc.stop()
    return flatness("a form's rate limit, over a million addresses", samples)


def figures() -> Iterator[Figure]:
    yield submissions("form submissions from 16 clients", None)
    yield submissions("form submissions from 16 clients, with an owner's feed", "bench")
    yield asyncio.run(limiter_memory())


if __name__ == "__main__":
    report(figures())
