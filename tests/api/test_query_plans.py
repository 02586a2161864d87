"""On SQLite, what people do all day takes a time that does not grow with the library.

The database keeps no statistics, so a small one is planned as a large one is.
"""

import itertools
import re
from contextlib import closing

import apsw
import pytest

from tests.support.servers import Server
from tests.support.site import item

# With nothing or only the user or the feed to go by, an index walk is a scan too.
READS_TOO_MUCH = re.compile(
    r"SCAN (links|articles|bodies)\b|AUTOMATIC|SEARCH (links|articles) .*\((user_id|feed_id)=\?\)"
)
# This index holds nothing but what is being counted.
COUNTS_THE_ARCHIVE = "SEARCH links USING COVERING INDEX links_archived (user_id=?)"
FILTERS = ("all", "unread", "read", "favorites")


class Traced:
    def __init__(self, server, statements):
        self.server, self.statements = server, statements

    def plans(self, action, *arguments, **options):
        """The steps of each statement that the action runs."""
        self.statements.clear()
        action(*arguments, **options)
        asked = {sql: values for sql, values in self.statements if re.match("SELECT|WITH|UPDATE|DELETE", sql)}
        with closing(apsw.Connection(str(self.server.settings.data_folder / "leafpost.db"))) as database:
            return {
                sql: [step[3] for step in database.execute(f"EXPLAIN QUERY PLAN {sql}", values)]
                for sql, values in asked.items()
            }


@pytest.fixture
def traced(tmp_path, monkeypatch):
    statements = []

    def trace(connection):
        connection.exec_trace = lambda _, sql, values: statements.append((sql, values)) or True

    monkeypatch.setattr(apsw, "connection_hooks", [trace])
    tracing = Traced(Server(tmp_path), statements)
    yield tracing
    tracing.server.stop()


def furnished(client, site):
    """The query of each place, which has articles in each state."""
    news = client.category("News")["id"]
    feed = client.subscribe(site.publish("A", "B"), category_id=news)["id"]
    client.subscribe(site.publish("C", "D", path="/2"))
    for title in "AC":
        client.mark(title, is_read=True, is_favorite=True)
    return [{}, {"category_id": news}, {"category": "uncategorized"}, {"feed_id": feed}]


def wasteful(plans):
    return {
        sql: steps
        for sql, steps in plans.items()
        if "max(links.id)" not in sql
        and any(READS_TOO_MUCH.search(step) and step != COUNTS_THE_ARCHIVE for step in steps)
    }


def steps_of(plans, part):
    (steps,) = [steps for sql, steps in plans.items() if part in sql]
    return steps


def test_a_page_is_one_walk_along_an_index_that_is_in_order(traced, site):
    client = traced.server.sign_in()
    pagings = ({}, {"cursor": "0_1709283600_1", "max_id": 99})

    for place, state, order, paging in itertools.product(
        furnished(client, site), FILTERS, ("newest", "oldest"), pagings
    ):
        query = {"filter": state, "order": order, **place, **paging}
        plans = traced.plans(client.articles, **query)

        (walk,) = steps_of(plans, "LIMIT :limit")
        assert re.match(r"SEARCH links USING (COVERING )?INDEX", walk), query
        assert ("sort_at" in walk) == bool(paging), query
        if state in ("all", "unread") and place:
            assert ("subscription_id=" if "feed_id" in place else "category_id=") in walk, query
        if state == "unread":
            assert "unread" in walk, query
        assert not wasteful({sql: steps for sql, steps in plans.items() if "FROM links JOIN" in sql}), query


def test_arrivals_are_found_by_their_ids(traced, site):
    client = traced.server.sign_in()

    for place, state, bound in itertools.product(furnished(client, site), FILTERS, ("after_id", "max_id")):
        plans = traced.plans(client.articles, filter=state, **place, **{bound: 1})

        (counting,) = [step for step in steps_of(plans, "count(*)") if "links" in step]
        assert "id>?" in counting, (place, state, bound)


def test_search_is_driven_by_its_index(traced, site):
    client = traced.server.sign_in()

    for place, state, more in itertools.product(
        furnished(client, site), FILTERS, ({}, {"order": "relevance"}, {"after_id": 1})
    ):
        steps = steps_of(traced.plans(client.found, "about", filter=state, **place, **more), "MATCH")

        (joining,) = [step for step in steps if "links" in step]
        assert "shown_id=?" in joining, (place, state, more)
        assert steps.index(joining) > next(n for n, step in enumerate(steps) if "search_index" in step)


def test_refreshing_subscribing_marking_and_counting_scan_nothing(traced, site):
    client = traced.server.sign_in()
    feed = f"/api/feeds/{furnished(client, site)[-1]['feed_id']}"
    key = client.article("B")["id"]
    site.publish(item("A", "Edited"), "B", "New")

    for action in (
        (f"{feed}/refresh", "POST"),
        ("/api/feeds", "POST", {"feed_url": site.publish("A", "E", path="/3")}),
        (f"/api/articles/{key}", "PATCH", {"is_read": True, "is_favorite": True}),
        ("/api/counts",),
        ("/api/feeds/statistics",),
        (feed, "PATCH", {"category_id": None}),
        (feed, "DELETE"),
    ):
        assert not wasteful(traced.plans(client.data, *action)), action


def test_saved_and_archived_walk_their_own_indexes(traced, site):
    client = traced.server.sign_in()

    for place, state, paging in itertools.product(
        furnished(client, site), ("saved", "archived"), ({}, {"cursor": "0_1709283600_1"})
    ):
        for title in "AC":
            client.mark(title, is_saved=True, is_archived=state == "archived")

        (walk,) = steps_of(traced.plans(client.articles, filter=state, **place, **paging), "LIMIT :limit")
        assert f"INDEX links_{state} " in walk, (place, state, paging)


def test_labels_highlights_and_the_page_queue_scan_nothing(traced, site):
    server, client = traced.server, traced.server.sign_in()
    furnished(client, site)
    key = client.mark("A", labels=["Walks"])["id"]
    (label,) = client.data("/api/labels")
    scans = re.compile(r"SCAN (link_labels|link_files|highlights|page_fetches|recent_pages)\b")

    for action in (
        lambda: client.articles(label_id=label["id"]),
        lambda: client.articles(label_id=label["id"], filter="saved"),
        lambda: client.data("/api/labels"),
        lambda: client.data(f"/api/articles/{key}/highlights", "POST", {"quote": "All"}),
        lambda: client.data("/api/highlights"),
        lambda: client.data("/api/highlights", q="all"),
        lambda: client.save(site.url("/page"), labels=["Walks"]),
        lambda: server.run(server.features.fetching.fetch_due()),
    ):
        plans = traced.plans(action)

        assert plans
        assert not wasteful(plans)
        assert not [step for steps in plans.values() for step in steps if scans.search(step)]
