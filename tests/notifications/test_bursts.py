"""Which articles are told, when, and how often."""

import asyncio

from sqlalchemy import select

from leafpost.domain.clock import DAY
from leafpost.features.notifications.notices import Notices
from leafpost.schema.notifications import destinations, notices
from tests.support.client import eventually
from tests.support.notices import add_destination, bring, deliver, follow, posted, told
from tests.support.site import Reply, item, opml, outline


def note(server, client, title, rule):
    ids = [client.article(title)["id"]]

    async def write():
        await server.features.db.write(Notices().note, client.user["id"], ids, rule, server.now())

    server.run(write())


def rows_of(server, client, table):
    return server.query(select(table).where(table.c.user_id == client.user["id"]))


def test_a_burst_of_several_feeds_is_one_notice(server, client, site):
    add_destination(client, site)
    news, blog = follow(client, site), follow(client, site, "/blog", "Blog")
    silent = client.subscribe(site.publish(path="/silent"))

    bring(client, site, news, "One", "Two")
    deliver(server, after=15)
    bring(client, site, blog, "Three")
    bring(client, site, silent, "Unchosen")
    deliver(server, after=15)
    assert told(site) == []
    deliver(server)
    deliver(server)

    assert told(site) == [["Three", "Two", "One"]]


def test_a_steady_stream_is_told_after_three_minutes(server, client, site):
    add_destination(client, site)
    news = follow(client, site)

    for number in range(9):
        bring(client, site, news, item(f"Item {number}"))
        deliver(server, after=20)

    assert [body["data"]["count"] for body in posted(site)] == [9]


def test_what_a_feed_already_held_is_not_told(server, client, site):
    add_destination(client, site)
    site["/late"] = Reply(status=500)
    client.import_opml(opml(outline(site.url("/late"))))
    (late,) = client.data("/api/feeds")
    client.data(f"/api/notifications/feeds/{late['id']}", "PUT")
    bring(client, site, late, "First fetch")
    news = follow(client, site)
    client.data(f"/api/feeds/{news['id']}", "DELETE")
    other = server.sign_in()
    bring(other, site, other.subscribe(site.url()), "While away")
    client.subscribe(site.url())

    deliver(server)

    assert news["id"] in client.data("/api/notifications/feeds")
    assert {"First fetch", "While away"} < set(client.titles())
    assert told(site) == []


def test_a_story_that_arrives_read_is_not_told(server, client, site):
    add_destination(client, site)
    client.subscribe(site.publish("Twin", path="/first"))

    bring(client, site, follow(client, site), "Twin", "Fresh")
    deliver(server)

    assert told(site) == [["Fresh"]]


def test_an_article_is_told_once_whatever_chooses_it(server, client, site):
    add_destination(client, site)
    bring(client, site, follow(client, site), "Both")
    note(server, client, "Both", "Early")
    deliver(server)
    note(server, client, "Both", "Late")
    deliver(server)

    assert told(site) == [["Both"]]


def test_rules_come_before_the_feeds_own_choice(server, client, site):
    add_destination(client, site)
    for word, actions in (("Loud", {"notify": True}), ("Muted", {"mark_read": True})):
        condition = {"field": "title", "operator": "contains", "value": word}
        rule = {"name": word, "scope": {"kind": "feeds"}, "conditions": [condition], "actions": actions}
        client.data("/api/rules", "POST", rule)

    bring(client, site, follow(client, site), "Loud", "Muted", "Plain")
    deliver(server)

    (body,) = posted(site)
    assert [(a["title"], a["rule"]) for a in body["data"]["articles"]] == [("Plain", None), ("Loud", "Loud")]


def test_a_phone_is_not_told_of_what_was_read_meanwhile_unless_a_rule_chose_it(server, client, site):
    add_destination(client, site, "ntfy", "/topic")
    bring(client, site, follow(client, site), "Seen")
    client.mark("Seen", is_read=True)
    client.mark("Old News", is_read=True)
    note(server, client, "Old News", "Urgent")

    deliver(server)

    assert [(m["title"], m["message"]) for m in posted(site, "/")] == [("Old News", "News · Rule “Urgent”")]


def test_nothing_is_noted_without_a_destination_and_a_new_one_starts_afresh(server, client, site):
    news = follow(client, site)
    bring(client, site, news, item("Unheard"))
    note(server, client, "Unheard", "Rule")
    assert rows_of(server, client, notices) == []

    add_destination(client, site)
    bring(client, site, news, item("First"))
    add_destination(client, site, path="/later")
    bring(client, site, news, item("Second"))
    deliver(server)

    assert (told(site), told(site, "/later")) == ([["Second", "First"]], [["Second"]])


def test_a_feed_that_is_silenced_or_left_tells_nothing(server, client, site):
    add_destination(client, site)
    silenced, left = follow(client, site), follow(client, site, "/left", "Left")
    client.data(f"/api/notifications/feeds/{silenced['id']}", "DELETE")
    bring(client, site, silenced, "Silenced")
    bring(client, site, left, "Left behind")
    client.data(f"/api/feeds/{left['id']}", "DELETE")

    deliver(server)
    server.skip(DAY + 1)
    server.keep_house()

    assert (told(site), client.data("/api/notifications/feeds")) == ([], [])
    assert rows_of(server, client, notices) == []


def test_a_banned_user_is_told_nothing_and_a_deleted_one_leaves_nothing(server, client, site):
    add_destination(client, site)
    bring(client, site, follow(client, site), "One")

    server.run(server.features.users.set_banned(client.user["id"], True))
    deliver(server)
    server.run(server.features.erasure.erase(client.user["id"]))

    assert told(site) == []
    assert rows_of(server, client, destinations) + rows_of(server, client, notices) == []


def test_a_burst_outlives_its_server_and_two_workers_send_it_once(start_server, site):
    first = start_server()
    client = first.sign_in()
    add_destination(client, site)
    bring(client, site, follow(client, site), "One")
    first.stop()

    workers = [start_server(), start_server()]
    for worker in workers:
        worker.skip(60)

    async def race():
        await asyncio.gather(*(workers[0].features.gathering.queue_due() for _ in range(4)))

    workers[0].run(race())
    for worker in workers:
        worker.run(worker.features.outbox.deliver_due())
    eventually(lambda: told(site))
    deliver(workers[1])

    assert told(site) == [["One"]]
