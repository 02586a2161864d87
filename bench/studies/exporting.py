"""Time and peak memory of exporting 1 GB. Half is text, and half is files."""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import uvloop

from bench.harness.figures import Figure, flatness, report
from bench.harness.publishers import Prose
from bench.harness.usage import sampling_memory
from leafpost.app import open_features
from leafpost.config import load_settings
from leafpost.features.library.files import attach_files
from leafpost.features.library.pages import NewPage, add_pages
from leafpost.formats.feeds.model import Item
from leafpost.formats.pages.prepare import Draft, prepare_snapshot
from leafpost.infra.db import Connection
from leafpost.infra.media import File, store_file
from tests.support.servers import Process

HALF = 5 * 10**8
IMAGE_BYTES = 500_000


async def fill(server: Process) -> None:
    """Many links share each text, which is quick to set up and makes no difference to the export."""
    prose, chance = Prose(1), random.Random(3)

    def add(connection: Connection, user_id: int) -> None:
        html = "".join(prose.body(chance) for _ in range(6))
        page = NewPage(prepare_snapshot(Draft(Item(url="http://127.0.0.1/", content=html))), 1, 1)
        link_ids = add_pages(connection, user_id, [page] * round(IMAGE_BYTES / len(html)), 1)
        digest = store_file(connection, File("image/png", chance.randbytes(IMAGE_BYTES)), 1)
        attach_files(connection, user_id, link_ids[0], {"http://127.0.0.1/image": digest})

    async with open_features(load_settings(environment=server.environment)) as features:
        user = await features.users.named(server.add_user("bench"))
        for _ in range(HALF // IMAGE_BYTES):
            await features.db.write(add, user.id)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        server = Process(Path(folder) / "data")
        uvloop.run(fill(server))
        with server:
            client = server.sign_in("bench")
            started = time.perf_counter()
            with (
                sampling_memory(server.process.pid) as samples,
                client.stream("GET", "/api/exports/full") as answer,
            ):
                sent = sum(map(len, answer.iter_raw(4 * 2**20)))
            seconds = time.perf_counter() - started
    assert sent > HALF, f"The export has only {sent:,} bytes."
    yield Figure("exporting 1 GB", seconds, "s", note=f"{sent / 1e6:.0f} MB packed")
    yield flatness("exporting 1 GB", samples)


if __name__ == "__main__":
    report(figures())
