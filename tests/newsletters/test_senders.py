"""Senders as feeds, their images, and the ways to leave them."""

import html
import json
import re

import httpx
import pytest
from sqlalchemy import func, select

from leafpost.domain.clock import DAY
from leafpost.features.newsletters.intake import SenderLeftError
from leafpost.schema.infra import media
from leafpost.schema.library import bodies
from tests.support.apps import Apps
from tests.support.client import problem
from tests.support.moving import exported, imported, members_of, zipped
from tests.support.newsletters import (
    DOMAIN,
    WEEKLY,
    illustrated,
    letter,
    new_address,
    one_click_sender,
    picture,
    receive,
    send,
    senders,
)
from tests.support.site import Reply

GUEST, DAILY = "A guest <guest@example.net>", "The Daily <weekly@example.com>"

ATTACHED = {"Été.pdf": b"%PDF-1.7", "page.html": b"<script>"}


def links_in(content):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', content)]


def image_address(content):
    return html.unescape(re.search(r'src="([^"]*)"', content)[1])


def shown_image(client):
    return client.get(image_address(client.article("Pictured")["content"])).content


def feed_path(client):
    return f"/api/feeds/{senders(client)[0]['feed_id']}"


@pytest.mark.parametrize(
    ("mails", "feeds"),
    [
        pytest.param([(WEEKLY, None), (GUEST, None)], {"A guest": 1, "The Weekly": 1}, id="two-senders"),
        pytest.param(
            [(WEEKLY, None), ("New name <WEEKLY@example.com>", None)], {"New name": 2}, id="renamed"
        ),
        pytest.param(
            [(WEEKLY, None), (WEEKLY, "a"), (GUEST, "a")], {"The Weekly": 3}, id="confirmed-then-list"
        ),
        pytest.param([(WEEKLY, "a"), (DAILY, "b")], {"The Daily": 1, "The Weekly": 1}, id="two-lists"),
        pytest.param([(WEEKLY, "a"), (WEEKLY, "b")], {"The Weekly": 2}, id="an-id-for-each-issue"),
        pytest.param([("bare@example.com", None)], {"bare@example.com": 1}, id="no-name"),
    ],
)
def test_each_sender_becomes_a_feed(server, client, mails, feeds):
    for number, (sender, list_id) in enumerate(mails):
        headers = {"List_Id": f"<{list_id}.example.com>"} if list_id else {}
        receive(server, client, letter(f"Issue {number}", sender=sender, **headers))

    listed = client.data("/api/feeds")

    assert {feed["name"]: len(client.articles(feed_id=feed["id"])) for feed in listed} == feeds
    assert all(feed["feed_url"].startswith("leafpost:newsletters/") for feed in listed)
    for feed in listed:
        assert [each["name"] for each in client.data("/api/newsletters/senders", feed_id=feed["id"])] == [
            feed["name"]
        ]


def test_a_confirmation_link_is_kept_whole_and_never_followed(server, client, site):
    link = site.url("/confirm?token=a%2Fb&utm_source=mail")

    receive(server, client, letter("Confirm", f'<a href="{html.escape(link)}">Yes, subscribe me</a>'))

    assert links_in(client.article("Confirm")["content"]) == [link]
    assert site.seen == []


def test_inline_images_reach_their_user_alone(server, client):
    image, apps, stranger = picture(), Apps(server, client), server.stranger()
    receive(server, client, illustrated(image))
    article = client.article("Pictured")
    client.data(f"/api/articles/{article['id']}", "PATCH", {"is_saved": True})
    address = image_address(article["content"])

    assert client.get(address).content == client.get(article["image_url"]).content == image
    assert (server.sign_in().get(address).status_code, stranger.get(address).status_code) == (404, 401)
    for_apps = httpx.URL(image_address(apps.fever("items")["items"][0]["html"]))
    assert stranger.get(for_apps).content == image
    assert stranger.get(for_apps.copy_set_param("user", client.user["id"] + 1)).status_code == 404
    assert image in exported(client).values()


def test_attachments_are_downloads_for_their_user_alone(server, client):
    apps = Apps(server, client)
    receive(server, client, letter(attached=ATTACHED))
    addresses = links_in(client.article("Issue 1")["content"])
    for_apps = links_in(apps.fever("items")["items"][0]["html"])

    for answers in (map(client.get, addresses), map(server.stranger().get, for_apps)):
        assert [
            (each.content, each.headers["content-type"], each.headers["content-disposition"])
            for each in answers
        ] == [
            (b"%PDF-1.7", "application/pdf", "attachment; filename*=UTF-8''%C3%89t%C3%A9.pdf"),
            (b"<script>", "application/octet-stream", "attachment; filename*=UTF-8''page.html"),
        ]
    assert server.sign_in().get(addresses[0]).status_code == 404


def test_a_paused_feed_keeps_its_mail_for_later_and_for_the_export(server, client):
    image, moved = picture(), server.sign_in()
    receive(server, client, letter())
    client.data(feed_path(client), "PATCH", {"is_active": False})
    receive(server, client, illustrated(image, attached=ATTACHED))
    assert client.titles() == ["Issue 1"]
    archive = client.get("/api/exports/full").content

    client.data(feed_path(client), "PATCH", {"is_active": True})
    assert imported(moved, archive)["result"]["failed"] == 0

    for user in (client, moved):
        assert (user.titles(), shown_image(user)) == (["Pictured", "Issue 1"], image)
        downloads = [user.get(each).content for each in links_in(user.article("Pictured")["content"])]
        assert downloads == list(ATTACHED.values())


def test_importing_waiting_mail_into_its_own_account_makes_no_second_copy(server, client):
    receive(server, client, letter())
    client.data(feed_path(client), "PATCH", {"is_active": False})
    receive(server, client, letter("Issue 2"))

    imported(client, client.get("/api/exports/full").content)
    client.data(feed_path(client), "PATCH", {"is_active": True})

    assert client.titles() == ["Issue 2", "Issue 1"]


@pytest.mark.parametrize(
    ("is_swept", "titles"),
    [pytest.param(True, ["Issue 4"], id="swept"), pytest.param(False, ["Issue 4", "Issue 1"], id="not-yet")],
)
def test_leaving_a_feed_refuses_its_mail_until_it_is_followed_again(start_server, is_swept, titles):
    server = start_server()
    client = server.sign_in()
    receive(server, client, letter())
    client.data(feed_path(client), "DELETE")
    server.skip(DAY + 1)
    if is_swept:
        server.keep_house()

    with pytest.raises(SenderLeftError):
        receive(server, client, letter("Issue 3"))

    (sender,) = senders(client)
    assert (sender["feed_id"], sender["refused"], client.data("/api/feeds")) == (None, 1, [])
    client.data(f"/api/newsletters/senders/{sender['id']}/follow", "POST")
    assert [feed["name"] for feed in client.data("/api/feeds")] == ["The Weekly"]
    receive(server, client, letter("Issue 4"))
    assert client.titles() == titles
    client.assert_counts_add_up()


def test_what_comes_while_undo_is_offered_is_not_lost(server, client):
    image = picture()
    receive(server, client, letter())
    client.data(feed_path(client), "DELETE")
    receive(server, client, illustrated(image))
    assert client.titles() == []

    client.data(f"/api/newsletters/senders/{senders(client)[0]['id']}/follow", "POST")

    assert (client.titles(), shown_image(client)) == (["Pictured", "Issue 1"], image)


def test_purged_mail_leaves_nothing_and_does_not_come_back(start_server):
    server = start_server(RETENTION_DAYS="1")
    client, deleted, raw = server.sign_in(), server.sign_in(), illustrated(picture())
    receive(server, client, raw)
    client.mark("Pictured", is_read=True)
    receive(server, deleted, illustrated(picture()))
    deleted.data(feed_path(deleted), "PATCH", {"is_active": False})
    receive(server, deleted, illustrated(picture(), "Waiting"))

    server.run(server.features.erasure.erase(deleted.user["id"]))
    server.skip(2 * DAY)
    server.keep_house()
    receive(server, client, raw)

    assert client.titles() == []
    assert [server.query(select(func.count()).select_from(table)) for table in (media, bodies)] == [
        [(0,)]
    ] * 2


def test_one_click_unsubscribe(server, client, site):
    site["/leave"] = "Farewell"
    sender = one_click_sender(server, client, site.url("/leave?id=7"))

    answer = client.data(f"/api/newsletters/senders/{sender['id']}/unsubscribe", "POST")

    (seen,) = site.seen
    assert (seen.method, seen.path, seen.body) == ("POST", "/leave?id=7", b"List-Unsubscribe=One-Click")
    assert seen.headers["content-type"] == "application/x-www-form-urlencoded"
    assert (bool(answer["unsubscribed_at"]), client.titles()) == (True, ["Issue 1"])


@pytest.mark.parametrize("status", [302, 500])
def test_an_unsubscribe_that_is_not_confirmed_is_an_error(server, client, site, status):
    site["/leave"] = Reply(status=status, headers={"Location": "/elsewhere"})
    sender = one_click_sender(server, client, site.url("/leave"))

    answer = client.post(f"/api/newsletters/senders/{sender['id']}/unsubscribe")

    assert problem(answer) == (502, "UNSUBSCRIBE_REFUSED")
    assert (len(site.seen), senders(client)[0]["unsubscribed_at"]) == (1, None)


def test_without_one_click_the_user_gets_the_link_and_the_address(server, client):
    receive(
        server, client, letter(List_Unsubscribe="<mailto:leave@example.com>, <https://example.com/leave>")
    )
    receive(server, client, letter("A notice"))

    (sender,) = senders(client)

    ways = (sender["is_one_click"], sender["unsubscribe_url"], sender["unsubscribe_mailto"])
    assert ways == (False, "https://example.com/leave", "mailto:leave@example.com")
    answer = client.post(f"/api/newsletters/senders/{sender['id']}/unsubscribe")
    assert problem(answer) == (409, "NO_ONE_CLICK_UNSUBSCRIBE")


def test_everything_moves_to_another_server(listening, reader, start_server):
    image = picture()
    raw = illustrated(image, List_Unsubscribe="<https://example.com/leave>")
    assert send(listening.smtp, reader.address, raw) == 250
    reader.data(f"/api/newsletters/addresses/{new_address(reader, 'Revoked')['id']}", "DELETE")
    archive = reader.get("/api/exports/full").content
    there = start_server(NEWSLETTER_DOMAIN=DOMAIN)
    moved = there.sign_in()

    for _ in range(2):
        assert imported(moved, archive)["result"]["failed"] == 0

    assert exported(moved) | {"profile.json": b""} == exported(reader) | {"profile.json": b""}
    (address,) = moved.data("/api/newsletters")["addresses"]
    assert (address["address"], shown_image(moved)) == (reader.address, image)
    receive(there, moved, raw)
    receive(there, moved, letter("Issue 2"))
    assert (moved.titles(), len(moved.data("/api/feeds"))) == (["Issue 2", "Pictured"], 1)


def test_an_import_takes_no_address_and_brings_no_script(new_reader):
    holder, other = new_reader(), new_reader()
    archive = holder.get("/api/exports/full").content
    address = json.loads(members_of(archive)["newsletter-addresses.jsonl"])
    holder.data(holder.address_path, "DELETE")
    sender = {
        "feed_url": "leafpost:newsletters/a",
        "name": "A",
        "address": "",
        "last_mail_at": address["created_at"],
    }
    forged = {
        "profile.json": [{}],
        "newsletter-addresses.jsonl": [address, address | {"local_part": "postmaster"}],
        "newsletter-senders.jsonl": [sender | {"unsubscribe_url": "javascript:alert(1)"}],
    }

    assert imported(other, zipped(forged))["result"]["failed"] == 3
    assert imported(holder, archive)["result"]["failed"] == 0

    assert [len(each.data("/api/newsletters")["addresses"]) for each in (holder, other)] == [0, 1]
    assert senders(other) == []
