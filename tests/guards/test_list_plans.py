"""On SQLite, each list walks the very index that was made for it."""

import itertools
import re

import pytest

from tests.guards.plans import sqlite_of, sqlite_steps
from tests.guards.recording import Recorder
from tests.support.servers import Server

FILTERS = ("all", "unread", "read", "favorites")


class Traced:
    def __init__(self, server, recorder, database):
        self.server, self._recorder, self._database = server, recorder, database

    def plans(self, action, *arguments, **options):
        """The steps of each statement that the action runs."""
        with self._recorder.counting() as statements:
            action(*arguments, **options)
        return {
            statement.sql: [text for _, text in sqlite_steps(self._database, statement)]
            for statement in statements
        }


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("data"))
    with pytest.MonkeyPatch.context() as monkeypatch, sqlite_of(server) as database:
        yield Traced(server, Recorder(server, monkeypatch), database)
    server.stop()


def furnished(client, site):
    """The query of each place, which has articles in each state."""
    news = client.category("News")["id"]
    feed = client.subscribe(site.publish("A", "B"), category_id=news)["id"]
    client.subscribe(site.publish("C", "D", path="/2"))
    for title in "AC":
        client.mark(title, is_read=True, is_favorite=True)
    return [{}, {"category_id": news}, {"category": "uncategorized"}, {"feed_id": feed}]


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


def test_arrivals_are_found_by_their_ids(traced, site):
    client = traced.server.sign_in()

    for place, state, bound in itertools.product(furnished(client, site), FILTERS, ("after_id", "max_id")):
        plans = traced.plans(client.articles, filter=state, **place, **{bound: 1})

        counting, _newest = [step for step in steps_of(plans, "count(*)") if "links" in step]
        assert "id>?" in counting, (place, state, bound)


def test_search_is_driven_by_its_index(traced, site):
    client = traced.server.sign_in()

    for place, state, more in itertools.product(
        furnished(client, site),
        (*FILTERS, "saved", "archived"),
        ({}, {"order": "relevance"}, {"after_id": 1}),
    ):
        steps = steps_of(traced.plans(client.found, "about", filter=state, **place, **more), "MATCH")

        (joining,) = [step for step in steps if "links" in step]
        assert "shown_id=?" in joining, (place, state, more)
        assert steps.index(joining) > next(n for n, step in enumerate(steps) if "search_index" in step)


def test_saved_and_archived_walk_their_own_indexes(traced, site):
    client = traced.server.sign_in()

    for place, state, paging in itertools.product(
        furnished(client, site), ("saved", "archived"), ({}, {"cursor": "0_1709283600_1"})
    ):
        for title in "AC":
            client.mark(title, is_saved=True, is_archived=state == "archived")

        (walk,) = steps_of(traced.plans(client.articles, filter=state, **place, **paging), "LIMIT :limit")
        assert f"INDEX links_{state} " in walk, (place, state, paging)
