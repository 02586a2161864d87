import pytest
from sqlalchemy import select

from leafpost.domain.clock import DAY, HOUR
from leafpost.features.rules.trials import APPLY_RULE
from leafpost.schema.notifications import notices
from leafpost.schema.rules import rules
from leafpost.worker.worker import job_handlers
from tests.support.client import eventually, problem
from tests.support.events import listening
from tests.support.imports import imported
from tests.support.moving import exported, zipped
from tests.support.replies import redirect
from tests.support.shelves import marked
from tests.support.site import Reply, item, page

STAR = {"favorite": True}


def when(field, value, operator="contains", **more):
    return {"field": field, "operator": operator, "value": value, **more}


def draft(*conditions, kind="feeds", of=None, actions=STAR, **more):
    scope = {"kind": kind, "id": of}
    return {"name": "A rule", "scope": scope, "conditions": conditions, "actions": actions, **more}


def add(client, *conditions, **more):
    return client.data("/api/rules", "POST", draft(*conditions, **more))


def applied(client, rule):
    answer = client.post(f"/api/rules/{rule['id']}/apply")
    assert answer.status_code == 202, answer.text
    return eventually(lambda: (job := client.data(answer.headers["Location"]))["finished_at"] and job)


def follow(client, site, *items, path="/feed", **options):
    return client.subscribe(site.publish(*items, path=path), full_text="never", **options)


def test_each_field_of_an_arriving_article_is_seen(client, site):
    for condition in (
        when("title", "sale"),
        when("text", "coupon"),
        when("author", "zoe"),
        when("url", "/shorts/"),
        when("tags", "^sport$", "matches"),
        when("length", 2, "longer_than"),
    ):
        add(client, condition, actions={"label": condition["field"]})

    follow(
        client,
        site,
        item("SALE", "<p>Hello</p>"),
        item("B", "<p>A <em>coupon</em></p>", extra="<dc:creator>Zoë Li</dc:creator>"),
        item("C", link="/shorts/1", extra="<category>Sport</category>"),
        item("D", "word " * 500),
        item("E"),
    )

    assert {a["title"]: sorted(a["labels"]) for a in client.articles()} == {
        "SALE": ["title"],
        "B": ["author", "text"],
        "C": ["tags", "url"],
        "D": ["length"],
        "E": [],
    }


def test_actions_add_up_and_keep_counts_and_events_exact(server, client, site):
    site["/posts/essay"] = page("Essay", "The whole of it.")
    feed = follow(client, site, "Old")
    add(client, when("title", "ad, essay"), actions={"mark_read": True})
    add(client, when("title", "essay"), actions={"favorite": True, "save": True, "label": "Long"})
    neighbour = server.sign_in()
    neighbour.subscribe(site.url(), full_text="never")
    site.publish("Old", "Ad", "Essay", "News")

    with listening(client) as events:
        events.until("ready")
        client.refresh(feed)
        changed = events.until("articles.marked")[-1].data["articles"]
        counts = events.until("counts")[-1].data

    states = sorted((a["is_read"], a["is_favorite"], a["is_saved"]) for a in changed)
    assert states == [(True, False, False), (True, True, True)]
    assert (counts["all"], counts["unread"], counts["favorites"], counts["saved"]) == (4, 2, 1, 1)
    assert (marked(client, "unread"), marked(neighbour, "unread")) == ("NewsOld", "AdEssayNewsOld")
    client.assert_counts_add_up()
    essay = client.article("Essay")
    server.run(server.features.fetching.fetch_now(essay["id"]))
    assert "The whole of it." in client.settled(essay["id"])["content"]
    assert [(label["name"], label["count"]) for label in client.data("/api/labels")] == [("Long", 1)]


@pytest.mark.parametrize(
    ("kind", "starred"), [("feeds", "ABC"), ("folder", "AB"), ("feed", "B"), ("saved", "P")]
)
def test_a_rule_keeps_to_its_scope_on_arrival_and_afterwards(client, site, kind, starred):
    folder = client.category("Tech")["id"]
    feeds = {
        name: follow(client, site, path=f"/{name}", category_id=None if name == "C" else folder)
        for name in "ABC"
    }
    scope = {"kind": kind, "of": {"folder": folder, "feed": feeds["B"]["id"]}.get(kind)}
    site["/page"] = page("P")
    add(client, **scope)

    for name, feed in feeds.items():
        site.publish(name, path=f"/{name}")
        client.refresh(feed)
    client.save(site.url("/page"))
    assert marked(client, "favorites") == starred

    client.data("/api/articles", "PATCH", {"ids": [a["id"] for a in client.articles()], "is_favorite": False})
    (rule,) = client.data("/api/rules")
    preview = client.data("/api/rules/preview", "POST", {"scope": rule["scope"]})
    assert "".join(sorted(a["title"] for a in preview["articles"])) == starred
    assert marked(client, "favorites") == ""
    assert applied(client, rule)["result"]["matched"] == len(starred)
    assert marked(client, "favorites") == starred


def test_a_change_counts_at_once_in_every_process(start_server, site):
    one, other = start_server(), start_server()
    editor = one.sign_in()
    reader = other.sign_in(editor.user["username"])
    rule = add(editor, when("title", "a, b"))
    path, feed, titles = f"/api/rules/{rule['id']}", follow(reader, site, "A"), ["A"]

    for change, title in (
        (("PUT", draft(when("title", "c, d, e, f"))), "B"),
        (("PATCH", {"is_enabled": False}), "C"),
        (("PATCH", {"is_enabled": True}), "D"),
        (("DELETE", None), "E"),
    ):
        editor.data(path, *change)
        titles.append(title)
        site.publish(*titles)
        reader.refresh(feed)

    assert marked(reader, "favorites") == "AD"


def test_saved_pages_are_judged_once_by_their_fetched_text(server, client, site):
    add(client, when("text", "lichen"), kind="saved", actions={"label": "Moss"})
    add(client, when("text", "lichen", is_negated=True), kind="saved")
    site["/page"] = site["/posts/stub"] = page("Page", "On lichen.")
    follow(client, site, "Stub")

    by_hand = client.save(site.url("/page"))
    from_feed = client.settled(client.mark("Stub", is_saved=True)["id"])
    sent = client.save(site.url("/sent"), html=page("Sent", "More lichen.").body)

    assert [(a["labels"], a["is_favorite"]) for a in (by_hand, from_feed)] == [(["Moss"], False)] * 2
    eventually(lambda: client.settled(sent["id"])["labels"] == ["Moss"])
    client.mark("Page", labels=[])
    client.data(f"/api/articles/{by_hand['id']}/fetch", "POST")
    assert client.settled(by_hand["id"])["labels"] == []


def test_a_page_that_fails_is_judged_by_its_address_and_again_when_its_text_comes(server, client, site):
    add(client, when("url", "/recipes/"), kind="saved")
    add(client, when("text", "saffron"), kind="saved", actions={"label": "Spice"})
    url = site.url("/recipes/1")

    failed = client.save(url)
    client.save(url, html=page("Rice", "Add saffron.").body)

    assert (failed["page_status"], failed["is_favorite"], failed["labels"]) == ("failed", True, [])
    eventually(lambda: client.settled(failed["id"])["labels"] == ["Spice"])


def test_only_news_is_told_of(server, client, site):
    client.data(
        "/api/notifications/destinations",
        "POST",
        {"kind": "webhook", "name": "Hook", "url": site.url("/hook")},
    )
    site["/hook"], site["/page"] = Reply(), page("Tide page")
    rule = add(client, when("title", "tide"), actions={"notify": True}, name="Tides")
    add(client, kind="saved", actions={"notify": True}, name="Saves")

    feed = follow(client, site, "Old tide")
    applied(client, rule)
    imported(client, f"url\n{site.url('/imported')}\n")
    site.publish("Old tide", "New tide", "Other")
    client.refresh(feed)
    client.save(site.url("/page"))

    titles = {a["id"]: a["title"] for a in client.articles()}
    noted = server.query(select(notices).where(notices.c.user_id == client.user["id"]).order_by(notices.c.id))
    assert [(titles[row.link_id], row.rule) for row in noted] == [
        ("New tide", "Tides"),
        ("Tide page", "Saves"),
    ]


def test_a_rule_outlives_what_it_names_and_never_widens(start_server, site):
    server = start_server()
    client = server.sign_in()
    folder = client.category("Tech")["id"]
    left, kept = follow(client, site, path="/left"), follow(client, site, category_id=folder)
    add(client, kind="feed", of=left["id"])
    in_folder = add(client, kind="folder", of=folder)
    add(client, actions={"label": "Gone", "mark_read": True})

    client.data(f"/api/feeds/{left['id']}", "DELETE")
    client.data(f"/api/categories/{folder}", "DELETE")
    client.data(f"/api/labels/{client.data('/api/labels')[0]['id']}", "DELETE")
    server.skip(DAY + HOUR)
    server.keep_house()
    restored = server.sign_in()
    imported(restored, client.get("/api/exports/full").content)
    site.publish("A")
    client.refresh(kept)

    for each in (client, restored):
        assert [rule["missing"] for rule in each.data("/api/rules")] == [["scope"], ["scope"], ["label"]]
        assert [(a["is_read"], a["is_favorite"], a["labels"]) for a in each.articles()] == [(True, False, [])]
    assert problem(client.post(f"/api/rules/{in_folder['id']}/apply")) == (404, "CATEGORY_NOT_FOUND")


def test_what_names_a_feed_follows_it_into_the_one_that_redirects_to_it(client, site):
    old, new = follow(client, site, "A"), follow(client, site, "A", path="/new")
    add(client, kind="feed", of=new["id"])
    client.data("/api/searches", "POST", {"q": "about", "feed_id": new["id"]})
    client.data(f"/api/notifications/feeds/{new['id']}", "PUT")
    site["/feed"] = redirect(301, "/new")

    client.refresh(old)

    assert [feed["id"] for feed in client.data("/api/feeds")] == [old["id"]]
    assert [(rule["scope"]["id"], rule["missing"]) for rule in client.data("/api/rules")] == [(old["id"], [])]
    assert [search["feed_id"] for search in client.data("/api/searches")] == [old["id"]]
    assert client.data("/api/notifications/feeds") == [old["id"]]


def test_rules_and_searches_follow_a_merged_label(client, site):
    add(client, actions={"label": "Old"})
    feed = follow(client, site, "A")
    old, new = client.data("/api/labels")[0], client.data("/api/labels", "POST", {"name": "New"})
    client.data("/api/searches", "POST", {"q": "about", "label_id": old["id"]})

    client.data(f"/api/labels/{old['id']}/merge", "POST", {"into_id": new["id"]})
    site.publish("A", "B")
    client.refresh(feed)

    assert [article["labels"] for article in client.articles()] == [["New"], ["New"]]
    assert [(rule["actions"]["label"], rule["missing"]) for rule in client.data("/api/rules")] == [
        ("New", [])
    ]
    assert [search["label_id"] for search in client.data("/api/searches")] == [new["id"]]


def test_applying_goes_through_a_library_in_chunks(client, site):
    follow(client, site, *(f"{'Odd' if n % 2 else 'Even'} {n}" for n in range(320)))
    rule = add(client, when("title", "odd"), actions={"mark_read": True, "save": True, "label": "Odd"})

    preview = client.data("/api/rules/preview", "POST", {"conditions": rule["conditions"]})
    job = applied(client, rule)

    assert (preview["examined"], preview["matched"]) == (320, 160)
    assert [a["title"] for a in preview["articles"]] == [f"Odd {n}" for n in range(319, 299, -2)]
    assert (job["done"], job["total"], job["result"]) == (320, 320, {"matched": 160, "stopped": 0})
    counts = client.data("/api/counts")
    assert (counts["unread"], counts["saved"], client.data("/api/labels")[0]["count"]) == (160, 160, 160)
    client.assert_counts_add_up()


@pytest.mark.parametrize(
    ("is_changed", "starred", "result"),
    [(False, "BC", {"matched": 3, "stopped": 0}), (True, "", {"matched": 1, "stopped": 1})],
    ids=["goes-on", "rule-changed"],
)
def test_an_abandoned_application_resumes_where_it_stopped(start_server, site, is_changed, starred, result):
    server = start_server()
    client = server.sign_in()
    follow(client, site, *"ABC")
    rule, jobs, (c, _, a) = add(client), server.features.jobs, client.articles()
    (row,) = server.query(select(rules.c.revision))

    def leave_half_done(connection):
        order = {"rule_id": rule["id"], "revision": row.revision, "up_to": c["id"]}
        run = jobs.create(connection, client.user["id"], APPLY_RULE, order, total=3, is_listed=True)
        jobs.advance(connection, run, 1, state={"after": a["id"], "matched": 1})

    async def crash():
        await server.features.db.write(leave_half_done)

    server.run(crash())
    if is_changed:
        client.data(f"/api/rules/{rule['id']}", "PATCH", {"is_enabled": False})
    server.skip(60)
    server.run(jobs.resume_abandoned(job_handlers(server.features)))

    assert eventually(lambda: client.data("/api/jobs")[0]["result"]) == result
    assert marked(client, "favorites") == starred


INVALID, VALUE = "VALIDATION_ERROR", "conditions[0].value"
REFUSED = {
    "wrong-pattern": (draft(when("title", "a(", "matches")), "PATTERN_INVALID", VALUE),
    "huge-pattern": (draft(when("title", r"\pL{900}", "matches")), "PATTERN_INVALID", VALUE),
    "no-words": (draft(when("title", " , ")), INVALID, VALUE),
    "long-value": (draft(when("title", "a" * 2_001)), INVALID, VALUE),
    "number-for-words": (draft(when("title", 3)), INVALID, VALUE),
    "words-for-a-length": (draft(when("length", "long", "longer_than")), INVALID, VALUE),
    "length-of-a-title": (draft(when("title", 3, "longer_than")), INVALID, VALUE),
    "unknown-field": (draft(when("colour", "red")), INVALID, "conditions[0].field"),
    "many-conditions": (draft(*[when("title", "a")] * 21), INVALID, "conditions"),
    "huge-together": (draft(*[when("title", r"\pL{8}", "matches")] * 6), INVALID, "conditions"),
    "no-action": (draft(actions={}), INVALID, "actions"),
    "deleting": (draft(actions={"delete": True}), INVALID, "actions.delete"),
    "blank-label": (draft(actions={"label": " "}), INVALID, "label"),
    "blank-name": (draft(name=" "), INVALID, "name"),
    "feed-without-id": (draft(kind="feed"), INVALID, "scope.id"),
    "id-without-feed": (draft(of=1), INVALID, "scope.id"),
}


def test_bad_rules_are_refused_and_leave_nothing(client):
    answers = {name: problem(client.post("/api/rules", json=case[0])) for name, case in REFUSED.items()}

    assert answers == {name: (422, *case[1:]) for name, case in REFUSED.items()}
    assert client.data("/api/rules") == []


def test_another_users_feed_or_folder_is_no_scope(server, client, site):
    other = server.sign_in()
    for kind, key in (("feed", follow(other, site, "A")["id"]), ("folder", other.category("Theirs")["id"])):
        assert client.post("/api/rules", json=draft(kind=kind, of=key)).status_code == 404
        assert client.post("/api/rules/preview", json={"scope": {"kind": kind, "id": key}}).status_code == 404


@pytest.mark.parametrize(
    ("conditions", "tried", "kept"),
    [([], 201, 200), ([when("text", r"\pL{8}", "matches")], 6, 5)],
    ids=["number", "complexity"],
)
def test_rules_are_limited(client, conditions, tried, kept):
    records = [
        {"name": str(n), "scope": "feeds", "conditions": conditions, "actions": STAR} for n in range(tried)
    ]

    job = imported(client, zipped({"profile.json": [{}], "rules.jsonl": records}))

    assert (job["result"]["failed"], len(client.data("/api/rules"))) == (1, kept)
    assert problem(client.post("/api/rules", json=draft(*conditions))) == (409, "TOO_MANY_RULES")
    client.data(f"/api/rules/{client.data('/api/rules')[0]['id']}", "PUT", draft(*conditions))


def test_rules_and_searches_move_to_another_account(server, client, site):
    folder = client.category("Tech")["id"]
    feed = follow(client, site, "A")["id"]
    add(client, when("title", "a"), when("length", 1.5, "longer_than"), match="any", kind="feed", of=feed)
    add(client, kind="folder", of=folder, actions={"label": "Später", "notify": True}, is_enabled=False)
    label = client.data("/api/labels")[0]["id"]
    for place in ({"feed_id": feed}, {"category_id": folder}, {"label_id": label, "filter": "unread"}):
        client.data("/api/searches", "POST", {"q": "moss", "order": "relevance", **place})
    other = server.sign_in()

    for _ in range(2):
        assert imported(other, client.get("/api/exports/full").content)["result"]["failed"] == 0

    theirs, ours = exported(other), exported(client)
    for name, lines in (("rules.jsonl", 2), ("searches.jsonl", 3)):
        assert (theirs[name], ours[name].count(b"\n")) == (ours[name], lines)
    own_ids = [other.data(path)[0]["id"] for path in ("/api/feeds", "/api/categories")]
    assert [rule["scope"]["id"] for rule in other.data("/api/rules")] == own_ids
    assert marked(other, "favorites") == ""
