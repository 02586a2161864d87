"""Generated feeds, served from loopback, to fill a server of any size through its own import."""

import random
import time
from contextlib import ExitStack, contextmanager
from email.utils import formatdate
from functools import cache
from html import escape
from itertools import accumulate

from tests.support.site import PNG, Site, folder, opml, outline

_SITES, _FOLDERS, _WORDS = 20, 12, 30_000
_DAY = 86_400


@cache
def _language(seed: int) -> tuple[list[str], list[str]]:
    """The words, the commonest first, and a long text of them."""
    chance = random.Random(seed)
    syllables = [c + v for c in "bcdfghlmnprstvw" for v in ("a", "e", "i", "o", "u", "en", "ar")]
    made = ("".join(chance.choices(syllables, k=1 + min(n // 40, 1) + n % 2)) for n in range(2 * _WORDS))
    vocabulary = list(dict.fromkeys(made))[:_WORDS]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return vocabulary, chance.choices(vocabulary, cum_weights=weights, k=1_000_000)


class Prose:
    """Made-up words whose frequencies follow Zipf's law."""

    def __init__(self, seed: int) -> None:
        self.vocabulary, self._stream = _language(seed)

    def words(self, chance: random.Random, low: int, high: int) -> str:
        start = chance.randrange(len(self._stream) - high)
        return " ".join(self._stream[start : start + chance.randint(low, high)]).capitalize()

    def body(self, chance: random.Random) -> str:
        count = min(60, 1 + int(chance.lognormvariate(1.5, 0.9)))
        paragraphs = [f"<p>{self.words(chance, 30, 80)}.</p>" for _ in range(count)]
        if chance.random() < 0.4:
            paragraphs.insert(
                1, f'<img src="/picture.png?{chance.randrange(10**6)}" width="800" height="450" alt="">'
            )
        return "".join(paragraphs)


class Publishers:
    """Each call of `publish_more` adds an item to every feed."""

    drops_oldest = False

    def __init__(self, sites: list[Site], feeds: int, items: int, seed: int, has_tags: bool) -> None:
        self._has_tags = has_tags
        self.prose = Prose(seed)
        self._items, self._seed, self._started = items, seed, int(time.time())
        self.urls = []
        for number in range(feeds):
            site = sites[number % len(sites)]
            site["/picture.png"] = site["/favicon.ico"] = PNG
            site[f"/{number}.xml"] = lambda _, number=number, site=site: self._feed(number, site)
            self.urls.append(site.url(f"/{number}.xml"))
        self._more = 0

    def publish_more(self) -> None:
        self._more += 1
        self._items -= self.drops_oldest

    def opml(self, urls: list[str] | None = None) -> bytes:
        urls = urls or self.urls
        return opml(*(folder(f"Folder {n + 1}", *map(outline, urls[n::_FOLDERS])) for n in range(_FOLDERS)))

    def _feed(self, number: int, site: Site) -> str:
        gap = random.Random(number).choice((_DAY // 24, _DAY // 4, _DAY, 7 * _DAY))
        items = []
        for position in range(-self._more, self._items):
            chance = random.Random(f"{self._seed} {number} {position}")
            published = self._started - max(position, 0) * gap - chance.randrange(gap)
            link = f"{site.origin}/{number}/{position}"
            items.append(
                f"<item><title>{self.prose.words(chance, 4, 11)}</title><link>{link}</link>"
                f"<pubDate>{formatdate(published, usegmt=True)}</pubDate>"
                f"<description>{escape(self.prose.body(chance))}</description>{self._tags(chance)}</item>"
            )
        head = f"<title>Journal {number}</title><link>{site.origin}/</link>"
        return f'<rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'

    def _tags(self, chance: random.Random) -> str:
        tags = chance.sample(self.prose.vocabulary[500:1_500], chance.randrange(4)) if self._has_tags else ()
        return "".join(f"<category>{tag}</category>" for tag in tags)


@contextmanager
def publishers(feeds: int, items: int, seed: int = 1, has_tags: bool = False):
    with ExitStack() as stack:
        yield Publishers([stack.enter_context(Site()) for _ in range(_SITES)], feeds, items, seed, has_tags)


def fill(client, published: Publishers, urls: list[str] | None = None) -> None:
    """With all the feeds, unless some are named."""
    answer = client.import_opml(published.opml(urls), timeout=3_600)
    assert answer.json()["data"]["imported"] == len(urls or published.urls), answer.text
