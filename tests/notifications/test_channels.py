"""What each kind of destination receives."""

import re
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from leafpost.domain.clock import moment
from tests.support.client import problem
from tests.support.notices import DESTINATIONS, add_destination, bring, deliver, follow, posted, send_test
from tests.support.push import PushReceiver, vapid_claims
from tests.support.site import Reply, item

DOCS = Path(__file__).parents[2] / "docs/notifications.md"


def test_a_webhook_gets_the_articles(server, client, site):
    add_destination(client, site)
    news = follow(client, site)
    bring(client, site, news, item("Café <b>", hour=1, link="/a", extra="<dc:creator>Ada</dc:creator>"))
    key = client.article("Café <b>")["id"]

    deliver(server)

    (body,) = posted(site)
    assert (body["type"], body["data"]["count"]) == ("articles.arrived", 1)
    assert body["data"]["articles"] == [
        {
            "id": key,
            "title": "Café <b>",
            "url": site.url("/a"),
            "author": "Ada",
            "published_at": "2024-03-01T10:00:00Z",
            "summary": "All about Café .",
            "feed": {"id": news["id"], "name": "News"},
            "rule": None,
            "reader_url": f"{server.origin}/feed/{news['id']}/{key}",
        }
    ]


def test_a_signature_passes_the_standards_library_and_the_manuals_example(server, client, site):
    hook = add_destination(client, site)
    send_test(client, hook)
    (seen,) = site.requests("/hook")
    example = {"__name__": "example"}
    exec(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1], example)
    sent_at = int(seen.headers["webhook-timestamp"])
    signature = Webhook(hook["secret"]).sign(seen.headers["webhook-id"], moment(sent_at), seen.body.decode())

    assert seen.headers["webhook-signature"] == signature
    assert abs(sent_at - server.now()) < 60
    assert example["is_genuine"](hook["secret"], seen.headers, seen.body, sent_at)
    assert not example["is_genuine"](hook["secret"], seen.headers, seen.body + b" ", sent_at)
    assert not example["is_genuine"](hook["secret"], seen.headers, seen.body, sent_at + 600)


@pytest.mark.parametrize(
    ("user", "path", "token", "posted_to", "authorization"),
    [
        pytest.param("", "/news", "", "/", None, id="open"),
        pytest.param("", "/news/", " tk_abc\n", "/", "Bearer tk_abc", id="pasted-token"),
        pytest.param("ada:pw@", "/news", "", "/", "Basic YWRhOnB3", id="password"),
        pytest.param("", "/ntfy/news?auth=x", "", "/ntfy/?auth=x", None, id="behind-a-proxy"),
    ],
)
def test_ntfy_is_posted_to_as_its_manual_says(client, site, user, path, token, posted_to, authorization):
    site[posted_to] = "{}"
    topic = add_destination(client, site, "ntfy", url=site.url(path).replace("//", f"//{user}"), token=token)

    assert send_test(client, topic).status_code == 204

    (seen,) = site.seen
    assert (seen.headers.get("authorization"), posted(site, posted_to)[0]["topic"]) == (authorization, "news")


def test_the_words_follow_the_burst_and_the_users_language(server, client, site):
    add_destination(client, site, "ntfy", "/topic", language="fr")
    news, blog = follow(client, site), follow(client, site, "/blog", "日記")
    bring(client, site, news, *"ABCDEFG")
    deliver(server)
    client.data("/api/modules/appearance", "PATCH", {"revision": 0, "config": {"language": "en"}})
    bring(client, site, news, item("Line\r\nX-Header: {0}"))
    bring(client, site, blog, "<item><description>題名なし</description></item>")
    deliver(server)

    assert [(m["title"], m["message"], m["click"]) for m in posted(site, "/")] == [
        (
            "7 nouveaux articles dans News",
            "G\nF\nE\nD\nC\net 2 de plus",
            f"{server.origin}/feed/{news['id']}",
        ),
        ("2 new articles", "日記: 題名なし\nNews: Line X-Header: {0}", f"{server.origin}/unread"),
    ]


def test_a_push_is_encrypted_for_the_browser_and_signed_by_the_server(server, client, site):
    key, browser = client.data("/api/notifications/push-key")["public_key"], PushReceiver(site)
    browser.register(client)
    news = follow(client, site)
    bring(client, site, news, "Crème brûlée")

    deliver(server)

    (message,), (seen,) = browser.messages(), site.requests("/push")
    path = f"/feed/{news['id']}/{client.article('Crème brûlée')['id']}"
    assert message | {"tag": ""} == {
        "title": "Crème brûlée",
        "body": "News",
        "path": path,
        "tag": "",
        "lang": "en",
    }
    assert (seen.headers["content-encoding"], seen.headers["ttl"]) == ("aes128gcm", "86400")
    claims = vapid_claims(seen, key)
    assert (claims["aud"], claims["sub"]) == (site.origin, server.origin.replace("http", "https"))
    assert server.now() < claims["exp"] <= server.now() + 86_400


def test_the_largest_burst_fits_every_channel(server, client, site):
    browser = PushReceiver(site)
    browser.register(client, language="fr")
    add_destination(client, site, "ntfy", "/" + "t" * 64, language="fr")
    add_destination(client, site)
    for path in ("/a", "/b"):
        items = [item("😀" * 300, "Text", link=f"{path}/{n}", guid=f"g{n}") for n in range(55)]
        bring(client, site, follow(client, site, path, "😀" * 150), *items)

    deliver(server)

    (hook,), (ntfy,) = posted(site), [seen for seen in site.requests("/") if seen.method == "POST"]
    assert browser.messages()[0]["title"] == "110 nouveaux articles"
    assert len(ntfy.body) <= 4096
    assert (hook["data"]["count"], len(hook["data"]["articles"])) == (110, 100)


@pytest.mark.parametrize("status", [404, 410])
def test_a_subscription_that_is_gone_is_removed(server, client, site, status):
    PushReceiver(site).register(client)
    site["/push"] = Reply(status=status)
    bring(client, site, follow(client, site), "One")

    deliver(server)

    assert client.data(DESTINATIONS) == []


def test_a_browsers_push_lasts_as_long_as_its_sign_in(server, client, site):
    remembered = server.sign_in(client.user["username"], remember=True)
    browser = PushReceiver(site)
    browser.register(client)
    destination = browser.register(remembered)
    assert [each["is_this_browser"] for each in client.data(DESTINATIONS)] == [False]
    assert [each["is_this_browser"] for each in remembered.data(DESTINATIONS)] == [True]
    bring(client, site, follow(client, site), "One")

    remembered.data("/api/auth/logout", "POST")
    deliver(server)

    assert browser.messages() == []
    assert problem(send_test(client, destination)) == (404, "DESTINATION_NOT_FOUND")
