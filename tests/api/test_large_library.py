"""More articles than a job gathers at once, or than a sync sorts."""

from itertools import count

import pytest
from sqlalchemy import select

from leafpost.domain.clock import MINUTE
from leafpost.infra.db.errors import OutageError
from leafpost.schema.infra import jobs
from leafpost.worker.worker import job_handlers
from tests.support.apps import LABEL, STATE, Apps
from tests.support.client import eventually
from tests.support.servers import server_on
from tests.support.site import Site, item

FEEDS, ITEMS = 13, 2_000
TOTAL = FEEDS * ITEMS


@pytest.fixture(scope="module")
def server(database_kind, tmp_path_factory):
    with server_on(database_kind, tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    """Dates repeat, and do not follow the order of arrival."""
    client = server.sign_in()
    with Site() as site:
        for feed in range(FEEDS):
            items = (item(f"{feed} {n}", "Text.", hour=n % 50) for n in range(ITEMS))
            client.subscribe(site.publish(*items, path=f"/{feed}"), full_text="never")
    return client


def all_ids(apps, **stream):
    ids = apps.ids(n=10_000, **stream)
    while more := apps.ids(n=10_000, c=ids[-1], **stream):
        ids += more
    return ids


def interrupted(server, monkeypatch, request, *at_writes):
    """The database goes away at these of the job's writes, and each time the job is taken up again."""
    db, writes = server.features.db, count(1)
    write_bulk = db.write_bulk

    def failing(*arguments):
        if next(writes) in at_writes:
            raise OutageError
        return write_bulk(*arguments)

    def has_ended():
        server.skip(MINUTE)
        server.run(server.features.jobs.resume_abandoned(job_handlers(server.features)))
        return all(job.finished_at for job in server.query(select(jobs)))

    with monkeypatch.context() as patch:
        patch.setattr(db, "write_bulk", failing)
        assert request().status_code == 503
        eventually(has_ended, 120)
    assert next(writes) > max(at_writes)
    return max(server.query(select(jobs)), key=lambda job: job.id)


@pytest.mark.parametrize("scope", [{}, {"q": "text"}], ids=["all", "search"])
def test_a_mark_all_that_is_cut_short_marks_each_once_and_can_be_undone(server, client, monkeypatch, scope):
    read = client.articles()[50]["id"]
    client.data(f"/api/articles/{read}", "PATCH", {"is_read": True})

    job = interrupted(server, monkeypatch, lambda: client.post("/api/articles/mark-read", json=scope), 3, 14)

    assert (job.status, job.done) == ("done", TOTAL - 1)
    assert (client.data("/api/counts")["unread"], client.titles(filter="unread")) == (0, [])
    assert client.data(f"/api/articles/mark-read/{job.id}/undo", "POST") == {"restored": TOTAL - 1}
    assert [article["id"] for article in client.articles(filter="read")] == [read]
    client.data(f"/api/articles/{read}", "PATCH", {"is_read": False})


def test_a_move_that_is_cut_short_takes_every_article_along(server, client, monkeypatch):
    ids = [feed["id"] for feed in client.data("/api/feeds")]
    move = {"ids": ids, "category_id": client.category("A")["id"]}

    interrupted(server, monkeypatch, lambda: client.patch("/api/feeds", json=move), 3, 54)

    assert client.titles(category="uncategorized") == []
    assert len(all_ids(Apps(server, client), s=LABEL + "A")) == TOTAL


def test_a_sync_pages_through_many_ids_as_through_few(server, client):
    apps = Apps(server, client)
    everything = all_ids(apps)
    assert (len(everything), everything) == (TOTAL, sorted(everything, reverse=True))

    for chosen in (everything[:12_000:2], everything[:300:3], everything[9_000:16_000:70]):
        for is_on in (True, False):
            change = {"is_favorite": is_on, "add_labels" if is_on else "remove_labels": ["Many"]}
            for start in range(0, len(chosen), 1_000):
                client.data("/api/articles", "PATCH", {"ids": chosen[start : start + 1_000], **change})
            for stream in (STATE + "starred", LABEL + "Many") * is_on:
                assert apps.ids(s=stream, n=40) == chosen[:40]
                assert apps.ids(s=stream, n=40, c=chosen[39]) == chosen[40:80]
                assert apps.ids(s=stream, n=40, r="o") == chosen[::-1][:40]
                assert apps.ids(s=stream, n=40, r="o", c=chosen[41], ot=1) == chosen[40:0:-1]


def test_a_sync_since_a_time_finds_the_few_among_many(server, client, site):
    apps, since = Apps(server, client), server.now() + MINUTE
    server.skip(2 * MINUTE)
    client.subscribe(site.publish("Late", "Later"))

    for order, titles in (("o", ["Late", "Later"]), ("n", ["Later", "Late"])):
        assert apps.titles(xt=STATE + "read", ot=since, r=order) == titles
