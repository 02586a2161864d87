"""A library is built once, through the API and the commands, and kept. Rows only ever run on copies."""

import hashlib
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from bench.harness.commands import leafpost
from bench.harness.corpus import CORPUS
from bench.harness.instance import Instance, instance_in
from bench.harness.publishers import fill
from bench.harness.shapes import NEIGHBOURS_FEEDS, Shape
from bench.harness.world import Whereabouts, World, world_of
from leafpost import schema
from tests.support.client import PASSWORD, Client
from tests.support.databases import POSTGRESQL, empty_database
from tests.support.servers import environment


class Library:
    def __init__(self, shape: Shape, cache: Path) -> None:
        self.shape = shape
        self._folder = cache / f"{shape.feeds}-feeds-{shape.users}-users-{_key(shape)}"
        self._note = self._folder / "whereabouts.json"
        self._template = ""
        if not self._note.exists():
            self._build()

    @contextmanager
    def on_postgresql(self) -> Iterator[None]:
        """Meanwhile, copies are on PostgreSQL. The library gets there by backup and restore."""
        with empty_database("postgresql") as url, self._scratch() as scratch:
            leafpost(environment(DATA_DIR=str(self._folder / "data")), "backup", scratch / "backup")
            leafpost(environment(DATA_DIR=str(scratch), DATABASE_URL=url), "restore", scratch / "backup")
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
            self._template = url
            yield
            self._template = ""

    @contextmanager
    def running_copy(self) -> Iterator[tuple[Instance, World]]:
        with ExitStack() as stack:
            scratch = stack.enter_context(self._scratch())
            url = self._template and stack.enter_context(_copy_of_database(self._template))
            left_out = shutil.ignore_patterns("leafpost.db*") if url else None
            shutil.copytree(self._folder / "data", scratch / "data", ignore=left_out)
            os.sync()  # Or the first commits would wait for the copy.
            world = stack.enter_context(
                world_of(self.shape, Whereabouts(**json.loads(self._note.read_text())))
            )
            yield stack.enter_context(instance_in(scratch, self.shape, url)), world

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """On the cache's disk: /tmp may be memory, where a commit costs nothing."""
        with tempfile.TemporaryDirectory(dir=self._folder.parent) as name:
            yield Path(name)

    def _build(self) -> None:
        print(f"Building {self.shape.name} in {self._folder}", file=sys.stderr)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        with world_of(self.shape, Whereabouts([], int(time.time()))) as world:
            with instance_in(self._folder, self.shape) as server:
                _stock(server, world, self.shape)
            self._note.write_text(json.dumps(asdict(world.whereabouts)))


def _key(shape: Shape) -> str:
    """It changes with the tables, and with the code that makes the articles and stores them."""
    here = Path(__file__)
    sources = [*sorted(Path(schema.__file__).parent.rglob("*.py")), here]
    sources += map(here.with_name, ("publishers.py", "corpus.py", "world.py"))
    described = f"{replace(shape, name='')} {CORPUS.is_dir()}".encode()
    return hashlib.sha256(b"".join([described, *map(Path.read_bytes, sources)])).hexdigest()[:12]


def _stock(server: Instance, world: World, shape: Shape) -> None:
    reader = server.sign_in(server.add_user("reader", "--admin"))
    fill(reader, world, world.urls[: shape.readers_feeds])
    _read_some(reader)
    export = world.write_saved_pages(server.folder / "saved.json", shape.saved, "saved")
    leafpost(server.environment, "import", "--user", "reader", export)
    export.unlink()
    assert (counts := reader.data("/api/counts"))["saved"] + counts["archived"] == shape.saved, counts

    chance = random.Random(1)
    followed = {"neighbour": world.urls[:NEIGHBOURS_FEEDS]}
    for number in range(2, shape.users):
        # Nearly everyone has the first feeds, and few have the last.
        draws = {url: chance.expovariate(1 / rank) for rank, url in enumerate(world.urls, 1)}
        followed[f"user{number}"] = sorted(draws, key=draws.get)[: shape.readers_feeds]
    for name, urls in followed.items():
        reader.data("/api/admin/users", "POST", {"username": name, "password": PASSWORD})
        fill(server.sign_in(name), world, urls)
    server.await_none(f"page_fetches WHERE due_at <= {int(time.time())}")
    server.await_quiet()


def _read_some(reader: Client) -> None:
    """What is older than 90 days is read. One article in 20 has the label Topic, and one in 25 a star."""
    long_ago = datetime.now(UTC) - timedelta(days=90)
    reader.data("/api/articles/mark-read", "POST", {"older_than": long_ago.isoformat()})
    ids = range(1, reader.data("/api/counts")["all"] + 1)
    for chosen, change in ((ids[::20], {"add_labels": ["Topic"]}), (ids[::25], {"is_favorite": True})):
        for start in range(0, len(chosen), 1_000):
            some = list(chosen[start : start + 1_000])
            assert reader.data("/api/articles", "PATCH", {"ids": some, **change})["updated"] == len(some)


@contextmanager
def _copy_of_database(url: str) -> Iterator[str]:
    name = urlsplit(url).path[1:]
    with psycopg.connect(POSTGRESQL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}_copy TEMPLATE {name}")
        try:
            yield urlsplit(url)._replace(path=f"/{name}_copy").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name}_copy WITH (FORCE)")
