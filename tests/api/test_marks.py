from unittest.mock import ANY

from leafpost.domain.clock import DAY
from tests.support.client import eventually, problem
from tests.support.site import item


def mark_all(client, **scope):
    return client.data("/api/articles/mark-read", "POST", scope)


def undo(client, marked):
    return client.post(f"/api/articles/mark-read/{marked['undo_id']}/undo")


def test_marks_are_set_one_at_a_time_or_together(client, site):
    client.subscribe(site.publish("One"))
    before = client.article("One")

    for change, expected in (
        ({"is_read": True}, (True, False)),
        ({"is_read": True}, (True, False)),
        ({"is_favorite": True}, (True, True)),
        ({"is_read": False, "is_favorite": False}, (False, False)),
    ):
        marks = {"is_read": expected[0], "is_favorite": expected[1], "updated_at": ANY}
        assert client.mark("One", **change) == before | marks
        client.assert_counts_add_up()


def test_refused_marks(server, client, site):
    client.subscribe(site.publish("One"))
    key = client.article("One")["id"]
    table = {
        "nothing": (f"/{key}", {}, "is_read"),
        "null": (f"/{key}", {"is_read": None}, "is_read"),
        "number": (f"/{key}", {"is_read": 1}, "is_read"),
        "text": (f"/{key}", {"is_favorite": "true"}, "is_favorite"),
        "unknown-field": (f"/{key}", {"is_read": True, "colour": 1}, "colour"),
        "no-ids": ("", {"ids": [], "is_read": True}, "ids"),
        "too-many-ids": ("", {"ids": [key] * 1_001, "is_read": True}, "ids"),
        "ids-alone": ("", {"ids": [key]}, "is_read"),
    }

    for case, (path, body, field) in table.items():
        assert problem(client.patch(f"/api/articles{path}", json=body)) == (422, "VALIDATION_ERROR", field), (
            case
        )
    assert problem(server.sign_in().patch(f"/api/articles/{key}", json={"is_read": True}))[0] == 404
    assert client.titles(filter="unread") == ["One"]


def test_bulk_marks_pass_over_repeated_and_foreign_ids(server, client, site):
    other = server.sign_in()
    for each in (client, other):
        each.subscribe(site.publish("One", "Two", "Three"))
    ids = [client.article(title)["id"] for title in ("One", "Two", "One")] + [other.article("One")["id"]]

    answer = client.data("/api/articles", "PATCH", {"ids": ids, "is_read": True, "is_favorite": True})

    assert answer == {"updated": 2}
    assert client.titles(filter="read") == client.titles(filter="favorites") == ["Two", "One"]
    assert other.titles(filter="read") == []
    client.assert_counts_add_up()


def test_reading_position(server, client, site):
    client.subscribe(site.publish("One"))
    path = f"/api/articles/{client.article('One')['id']}/position"

    assert client.put(path, json={"position": 0.4}).status_code == 202
    assert problem(client.put(path, json={"position": 1.5})) == (422, "VALIDATION_ERROR", "position")
    assert problem(server.sign_in().put(path, json={"position": 1}))[0] == 404
    assert eventually(lambda: client.article("One")["position"]) == 0.4


def test_mark_all_read_keeps_to_its_scope_and_undo_restores_only_what_it_marked(server, client, site):
    news, other = client.category("News")["id"], server.sign_in()
    client.subscribe(site.publish("A", "B", "C"), category_id=news)
    other.subscribe(site.url())
    max_id = client.article("C")["id"]
    loose = client.subscribe(site.publish(item("D", hour=3), item("E", hour=4), path="/2"))["id"]
    client.mark("A", is_read=True)
    client.mark("E", is_favorite=True)
    table = {
        "everything": ({}, "EDCB"),
        "folder": ({"category_id": news}, "CB"),
        "uncategorized": ({"category": "uncategorized"}, "ED"),
        "feed": ({"feed_id": loose}, "ED"),
        "favourites": ({"filter": "favorites"}, "E"),
        "older-than": ({"older_than": "2024-03-01T13:00:00+01:00"}, "CB"),
        "feed-older-than": ({"feed_id": loose, "older_than": "2024-03-01T12:30:00Z"}, "D"),
        "older-than-anything": ({"older_than": "0001-01-01T00:00:00+14:00"}, ""),
        "what-the-list-showed": ({"max_id": max_id}, "CB"),
    }

    for case, (scope, letters) in table.items():
        marked = mark_all(client, **scope)
        assert (marked["marked"], "".join(client.titles(filter="read"))) == (len(letters), f"{letters}A"), (
            case
        )
        client.assert_counts_add_up()
        assert undo(client, marked).json() == {"data": {"restored": len(letters)}}, case
        assert client.titles(filter="read") == ["A"], case
    assert other.titles(filter="read") == []


def test_mark_all_read_in_several_chunks(client, site):
    client.subscribe(site.publish(*(item(f"Post {n}", "", hour=n // 700) for n in range(2_100))))

    marked = mark_all(client)
    assert (marked["marked"], client.data("/api/counts")["unread"]) == (2_100, 0)
    assert client.titles(filter="unread") == []

    assert undo(client, marked).json()["data"]["restored"] == 2_100
    assert (client.data("/api/counts")["unread"], client.titles(filter="read")) == (2_100, [])


def test_refused_mark_alls(server, client, site):
    other = server.sign_in()
    theirs = other.subscribe(site.publish("One"))["id"]

    for body, expected in (
        ({"feed_id": theirs}, (404, "FEED_NOT_FOUND")),
        ({"category_id": other.category("Theirs")["id"]}, (404, "CATEGORY_NOT_FOUND")),
        ({"filter": "read"}, (422, "VALIDATION_ERROR", "filter")),
        ({"older_than": "2024-03-01T00:00:00"}, (422, "VALIDATION_ERROR", "older_than")),
    ):
        assert problem(client.post("/api/articles/mark-read", json=body)) == expected
    assert problem(undo(client, mark_all(other))) == (404, "JOB_NOT_FOUND")


def test_undo_works_once_and_for_a_day(start_server, site):
    server = start_server()
    client = server.sign_in()
    client.subscribe(site.publish("One", "Two"))
    marked = mark_all(client)
    undo(client, marked)
    client.mark("One", is_read=True)

    assert undo(client, marked).json()["data"] == {"restored": 0}

    marked = mark_all(client)
    server.skip(DAY + 1)
    server.keep_house()
    assert problem(undo(client, marked)) == (404, "JOB_NOT_FOUND")
    assert client.titles(filter="unread") == []
