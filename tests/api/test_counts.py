"""Whatever is done, in whatever order, the lists and the counters agree with a simple model."""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.site import item

FEEDS, CURRENT_ITEMS = 3, 4


@dataclass
class Followed:
    id: int
    category_id: int | None = None
    is_active: bool = True
    is_removed: bool = False
    marks: dict = field(default_factory=dict)
    """For each title, whether it is read and whether it is a favourite."""
    shown_while_removed: set = field(default_factory=set)

    def visible(self):
        return [title for title in self.marks if not self.is_removed or title in self.shown_while_removed]


class Reader:
    """Each operation is done on the server and on the model."""

    def __init__(self, client, published, site, chance):
        self.client, self.published, self.site, self.chance = client, published, site, chance
        self.feeds = {}
        self.categories = [client.category(name)["id"] for name in "AB"]

    def receive(self, number):
        feed = self.feeds.get(number)
        if feed and feed.is_active and not feed.is_removed:
            for title in self.published[number][-CURRENT_ITEMS:]:
                feed.marks.setdefault(title, {"is_read": False, "is_favorite": False})

    def follow_or_leave(self, number):
        feed = self.feeds.get(number)
        if feed and not feed.is_removed:
            self.client.data(f"/api/feeds/{feed.id}", "DELETE")
            feed.is_removed = True
            feed.shown_while_removed = {title for title, marks in feed.marks.items() if marks["is_favorite"]}
            return
        if feed and self.chance.random() < 0.5:
            self.client.data("/api/feeds/restore", "POST", {"ids": [feed.id]})
        else:
            feed = self.feeds.setdefault(number, Followed(0))
            feed.id = self.client.subscribe(self.site.url(f"/{number}"))["id"]
            feed.category_id, feed.is_active = None, True
        feed.is_removed = False
        self.receive(number)

    def edit(self, number):
        feed = self.feeds[number]
        feed.category_id = self.chance.choice([None, *self.categories])
        feed.is_active = self.chance.random() < 0.7
        change = {"category_id": feed.category_id, "is_active": feed.is_active}
        self.client.data(f"/api/feeds/{feed.id}", "PATCH", change)
        self.receive(number)

    def replace_a_category(self, _):
        old = self.categories.pop(0)
        self.client.data(f"/api/categories/{old}", "DELETE")
        self.categories.append(self.client.category(f"After {old}")["id"])
        for feed in self.feeds.values():
            feed.category_id = None if feed.category_id == old else feed.category_id

    def mark_some(self, _):
        articles = self.client.articles()
        chosen = self.chance.sample(articles, min(3, len(articles)))
        change = {self.chance.choice(["is_read", "is_favorite"]): self.chance.random() < 0.6}
        self.client.data("/api/articles", "PATCH", {"ids": [each["id"] for each in chosen], **change})
        for article in chosen:
            self.feeds[int(article["title"][0])].marks[article["title"]] |= change

    def mark_a_feed(self, number):
        marked = self.client.data("/api/articles/mark-read", "POST", {"feed_id": self.feeds[number].id})
        if self.chance.random() < 0.5:
            self.client.data(f"/api/articles/mark-read/{marked['undo_id']}/undo", "POST")
        else:
            for marks in self.feeds[number].marks.values():
                marks["is_read"] = True

    def check(self):
        listed = [
            (each["title"], each["is_read"], each["is_favorite"], (each["feed"]["category"] or {}).get("id"))
            for each in self.client.articles()
        ]
        assert sorted(listed) == sorted(
            (title, *feed.marks[title].values(), None if feed.is_removed else feed.category_id)
            for feed in self.feeds.values()
            for title in feed.visible()
        )
        self.client.assert_counts_add_up()


@pytest.mark.parametrize("seed", [1, 2])
def test_random_operations_by_two_readers(server, site, seed):
    chance, published = random.Random(seed), [[] for _ in range(FEEDS)]
    readers = [Reader(server.sign_in(), published, site, chance) for _ in range(2)]

    def publish(number):
        published[number] += [f"{number} {len(published[number]) + n}" for n in range(2)]
        site.publish(*map(item, published[number][-CURRENT_ITEMS:]), path=f"/{number}")

    for number in range(FEEDS):
        publish(number)
    for _ in range(100):
        reader, number = chance.choice(readers), chance.randrange(FEEDS)
        feed = reader.feeds.get(number)
        if feed is None or feed.is_removed:
            reader.follow_or_leave(number)
        elif feed.is_active and chance.random() < 0.25:
            publish(number)
            reader.client.refresh({"id": feed.id})
            for each in readers:
                each.receive(number)
        else:
            others = [reader.follow_or_leave, reader.edit, reader.replace_a_category, reader.mark_a_feed]
            chance.choice([reader.mark_some, reader.mark_some, *others])(number)
        reader.check()
    for reader in readers:
        reader.check()
