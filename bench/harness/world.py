"""The sites that a library follows. They come back at the same addresses, with the same articles."""

import json
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from bench.harness.corpus import MixedProse
from bench.harness.publishers import Publishers
from bench.harness.shapes import Shape
from tests.support.site import PNG, Reply, Seen, Site, item, page, rss

SITES = 10


@dataclass(frozen=True)
class Whereabouts:
    origins: list[str]
    started: int


class World(Publishers):
    """A feed lists its newest items, and answers 304 while it has no new one."""

    drops_oldest = True

    def __init__(self, sites: list[Site], shape: Shape, started: int) -> None:
        super().__init__(sites, shape.feeds, shape.items, seed=1, has_tags=True)
        self.site, self._started, self._numbers = sites[0], started, count(1)
        self.whereabouts = Whereabouts([site.origin for site in sites], started)
        self.prose = MixedProse(1, self.site)
        self.site["/page"], self.site["/new.xml"] = self._page, self._new_feed
        for number, url in enumerate(self.urls):
            site = sites[number % len(sites)]
            site[urlsplit(url).path] = partial(self._unless_unchanged, number, site)
            site["/picture.png"] = site["/favicon.ico"] = Reply(PNG, headers={"Content-Type": "image/png"})

    def new_page(self) -> str:
        """The address of a page that nobody has yet. Its title is "A page"."""
        return self.site.url(f"/page?n={next(self._numbers)}")

    def new_feed(self) -> str:
        """The address of a feed of 20 items that nobody follows yet. Its title is "A feed"."""
        return self.site.url(f"/new.xml?n={next(self._numbers)}")

    def write_saved_pages(self, path: Path, pages: int, kind: str) -> Path:
        """As wallabag exports them. Each `kind` has addresses of its own."""
        chance = random.Random(kind)
        with path.open("w") as file:
            for number in range(pages):
                opening = self.prose.words(chance, 8, 12)
                entry = {
                    "url": self.site.url(f"/page?{kind}={number}"),
                    "title": self.prose.words(chance, 4, 12),
                    "content": f"<p>{opening}.</p>{self.prose.body(chance)}",
                    "created_at": f"{2015 + number % 10}-01-{1 + number % 28:02}T00:00:00+0000",
                    "is_archived": number % 2,
                    "is_starred": int(number % 25 == 0),
                    "tags": chance.sample(self.prose.vocabulary[100:140], chance.randrange(3)),
                    "annotations": [] if number % 3 else [{"quote": opening, "text": "Worth keeping"}],
                }
                file.write(("," if number else "[") + json.dumps(entry))
            file.write("]")
        return path

    def _unless_unchanged(self, number: int, site: Site, seen: Seen) -> Reply:
        site.seen.clear()
        if seen.headers.get("if-none-match") == (tag := f'"{self._more}"'):
            return Reply(status=304)
        return Reply(self._feed(number, site), headers={"ETag": tag})

    def _page(self, seen: Seen) -> Reply:
        return page("A page", extra=self.prose.body(random.Random(seen.path)))

    def _new_feed(self, seen: Seen) -> str:
        chance = random.Random(seen.path)
        return rss(*(item(self.prose.words(chance, 6, 11), self.prose.body(chance)) for _ in range(20)))


@contextmanager
def world_of(shape: Shape, whereabouts: Whereabouts) -> Iterator[World]:
    """With no origins yet, it finds some. It fails if another program now has one of them."""
    with ExitStack() as stack:
        places = [{"host": url.hostname, "port": url.port} for url in map(urlsplit, whereabouts.origins)]
        sites = [stack.enter_context(Site(**place)) for place in places or [{}] * SITES]
        yield World(sites, shape, whereabouts.started)
