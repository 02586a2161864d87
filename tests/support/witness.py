"""A busy reader who notes what the servers acknowledged, to hold them to it afterwards."""

import random
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import count

import httpx

from tests.support.client import Client, eventually
from tests.support.site import page

_AWAY = (httpx.TransportError, ConnectionError)


class Witness:
    """Sends each request to any of the nodes. One that is down may refuse it, or answer 503."""

    def __init__(self, signed_in, origins, site, seed):
        self.client = signed_in
        self._nodes = [Client(to, cookies=signed_in.cookies, headers=signed_in.headers) for to in origins]
        self._site = site
        self._random = random.Random(seed)
        self._numbers = count(1)
        self.acknowledged = 0
        self._synced, self._synced_up_to = [], 0
        # A write that got no answer may have been stored, at any time from then on.
        self._marks, self._unanswered = {}, defaultdict(set)
        self._saved, self._quotes = set(), set()

    def act(self):
        acts = (self._mark, self._mark, self._mark, self._save, self._highlight, self.sync)
        try:
            self._random.choice(acts if self._synced else [self.sync])()
        except _AWAY:
            return

    def sync(self):
        """As phone apps do: only what has a higher id than anything seen before."""
        query, new = {"after_id": self._synced_up_to, "per_page": 100}, []
        while True:
            answer = self._ask("GET", "/api/articles", params=query)
            new += [article["id"] for article in answer["data"]]
            if not (cursor := answer["pagination"]["next_cursor"]):
                break
            query |= {"cursor": cursor, "max_id": query.get("max_id", answer["pagination"]["max_id"])}
        self._synced += new
        self._synced_up_to = max([self._synced_up_to, *new])

    def wait_for_writes(self, how_many):
        goal = self.acknowledged + how_many
        eventually(lambda: self.acknowledged >= goal, 60)

    def check(self):
        """Once every node is up and nothing arrives any more."""
        self.sync()
        articles = {article["id"]: article for article in self.everything("/api/articles")}
        assert sorted(self._synced) == sorted(articles)
        for (key, mark), value in self._marks.items():
            assert articles[key][mark] in {value} | self._unanswered[key, mark], (key, mark)
        saved = Counter(article["url"] for article in articles.values() if article["is_saved"])
        assert {url: saved[url] for url in self._saved} == dict.fromkeys(self._saved, 1)
        assert self._quotes <= {highlight["quote"] for highlight in self.everything("/api/highlights")}
        self.client.assert_counts_add_up()

    def everything(self, path):
        found, query = [], {"per_page": 100}
        while query.get("cursor", True):
            answer = self.client.get(path, params=query).json()
            found += answer["data"]
            query["cursor"] = answer["pagination"]["next_cursor"]
        return found

    def _mark(self):
        key, mark = self._random.choice(self._synced), self._random.choice(["is_read", "is_favorite"])
        value = self._random.random() < 0.5
        try:
            self._write("PATCH", f"/api/articles/{key}", {mark: value})
        except _AWAY:
            self._unanswered[key, mark].add(value)
            raise
        self._marks[key, mark] = value

    def _save(self):
        path = f"/pages/{self.client.user['username']}/{next(self._numbers)}"
        self._site[path] = page(path, path)
        self._write("POST", "/api/articles", {"url": self._site.url(path)})
        self._saved.add(self._site.url(path))

    def _highlight(self):
        quote = f"Passage {next(self._numbers)}"
        self._write("POST", f"/api/articles/{self._random.choice(self._synced)}/highlights", {"quote": quote})
        self._quotes.add(quote)

    def _write(self, method, path, body):
        self._ask(method, path, json=body)
        self.acknowledged += 1

    def _ask(self, method, path, **options):
        answer = self._random.choice(self._nodes).request(method, path, **options)
        if answer.status_code == 503:
            raise ConnectionError
        assert answer.is_success, answer.text
        return answer.json()


@contextmanager
def repeating(*chores):
    """Each is a function and the seconds to wait between calls. What one raises fails the test."""
    done, errors = threading.Event(), []

    def repeat(chore, seconds):
        try:
            while not done.wait(seconds):
                chore()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=repeat, args=chore) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
        if errors:
            raise errors[0]
