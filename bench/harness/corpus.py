"""Real articles, in many languages and with real markup, among the generated ones."""

import random
import re
from collections.abc import Iterator
from functools import cache

from bench.harness.publishers import Prose
from leafpost.domain.errors import LeafpostError
from leafpost.formats.feeds.model import Item
from leafpost.formats.feeds.parse import parse_feed
from leafpost.formats.html.sanitize import sanitize
from tests.support.shared import SHARED
from tests.support.site import Site

CORPUS = SHARED / "corpus"
_SHARE_OF_ARTICLES = 0.25
_ADDRESS = re.compile(r'\b(?:src|srcset|href|poster)="([^"]*)"')
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def corpus_feeds() -> Iterator[tuple[str, list[Item]]]:
    """The title and the items of each. There are none without the corpus."""
    for path in sorted((CORPUS / "feeds").glob("*/*")):
        try:
            feed = parse_feed(path.read_bytes())
        except LeafpostError:
            continue
        yield feed.title, feed.items


@cache
def _bodies() -> list[str]:
    found = (sanitize(item.content, None) for _, items in corpus_feeds() for item in items if item.content)
    return [_CONTROLS.sub("", body) for body in found if 500 < len(body) < 30_000]


class MixedProse(Prose):
    """Every address in a real article leads to `site`, so that nothing else is fetched."""

    def __init__(self, seed: int, site: Site) -> None:
        super().__init__(seed)
        localised = (site.localised(body.encode()).decode() for body in _bodies())
        self._real = [
            body
            for body in localised
            if all(address.startswith((f"{site.origin}/", "#")) for address in _ADDRESS.findall(body))
        ]

    def body(self, chance: random.Random) -> str:
        if self._real and chance.random() < _SHARE_OF_ARTICLES:
            # Equal bodies are stored once, which would make a large library too small.
            return f"<p>{self.words(chance, 10, 20)}.</p>{chance.choice(self._real)}"
        return super().body(chance)
