"""Favicons and the image proxy."""

import re
from html import unescape
from urllib.parse import quote

from leafpost.domain.clock import DAY
from leafpost.domain.limits import ICON_BYTES, IMAGE_BYTES
from tests.support.client import eventually, problem
from tests.support.site import PNG, Reply, Site, item, rss

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
OWN_ICON = "<image><url>/own</url></image>"


def fetch_icons(server):
    server.run(server.features.icons.fetch_due())


def test_the_first_usable_favicon_is_kept(start_server):
    server = start_server()
    client = server.sign_in()
    table = {
        "the-feeds-own": ({}, "/own"),
        "no-svg": ({"/own": SVG}, "/declared"),
        "too-large": ({"/own": PNG + bytes(ICON_BYTES)}, "/declared"),
        "judged-by-its-bytes": ({"/own": "<html>", "/declared": Reply(status=404)}, "/favicon.ico"),
    }

    for case, (spoilt, winner) in table.items():
        with Site() as site:
            site["/feed"] = rss(site=site.url("/"), extra=OWN_ICON)
            site["/"] = '<html><link rel="icon" href="/declared">'
            for path in ("/own", "/declared", "/favicon.ico"):
                site[path] = spoilt.get(path, PNG + path.encode())
            feed = client.subscribe(site.url())
            fetch_icons(server)

        answer = client.get(client.data(f"/api/feeds/{feed['id']}")["favicon_url"])
        assert answer.content == PNG + winner.encode(), case
        assert (answer.headers["Content-Type"], answer.headers["Cache-Control"]) == ("image/png", "no-store")
    assert problem(server.sign_in().get(f"/api/feeds/{feed['id']}/favicon"))[0] == 404


def test_hits_and_misses_are_remembered_for_a_month(start_server, site):
    server = start_server(SESSION_TTL="400d")
    client = server.sign_in()
    favicon = f"/api/feeds/{client.subscribe(site.publish())['id']}/favicon"

    seen = []
    for days, reply in ((0, Reply(status=404)), (29, PNG), (2, PNG), (29, PNG), (2, Reply(status=500))):
        site["/favicon.ico"] = reply
        server.skip(days * DAY)
        fetch_icons(server)
        seen.append((len(site.requests("/favicon.ico")), client.get(favicon).status_code))

    assert seen == [(1, 404), (1, 404), (2, 200), (2, 200), (3, 200)]


def test_the_worker_fetches_the_favicon_at_subscription(start_server, site):
    client = start_server(has_worker=True).sign_in()
    site["/favicon.ico"] = PNG

    client.subscribe(site.publish())

    answer = client.get(eventually(lambda: client.data("/api/feeds")[0]["icon_url"]))
    assert (answer.content, "immutable" in answer.headers["Cache-Control"]) == (PNG, True)


def test_a_users_own_icon(client, site):
    path = f"/api/feeds/{client.subscribe(site.publish())['id']}"
    site["/mine.png"] = PNG

    assert client.data(path, "PATCH", {"icon": "👩‍🔬"})["icon"] == "👩‍🔬"
    assert client.get(client.data(path, "PATCH", {"icon": site.url("/mine.png")})["icon_url"]).content == PNG
    assert client.data(path, "PATCH", {"icon": None})["icon_url"] is None


def test_images_come_through_the_proxy(server, client, site):
    site["/a.png"] = Reply(PNG, headers={"Content-Type": "text/html", "Set-Cookie": "seen=1"})
    client.subscribe(site.publish(item("One", '<img src="/a.png?x=1&amp;y=%2F" srcset="/a.png?big 2x">')))
    article = client.article("One")

    source, larger = (unescape(found) for found in re.findall(r'"(/api/images[^" ]+)', article["content"]))
    answer = client.get(source)

    assert quote(site.url("/a.png?x=1&y=%2F"), safe="") in source
    assert article["image_url"] == source
    assert (answer.content, answer.headers["Content-Type"]) == (PNG, "image/png")
    assert "Set-Cookie" not in answer.headers
    assert site.seen[-1].path == "/a.png?x=1&y=%2F"
    assert not {"cookie", "referer"} & set(site.seen[-1].headers)
    assert client.get(larger).content == PNG
    assert server.stranger().get(source).status_code == 401


def test_only_signed_addresses_are_fetched(client, site):
    client.subscribe(site.publish(item("One", '<img src="/a.png">')))
    signed = client.article("One")["image_url"]

    for forged in (signed.replace("a.png", "b.png"), signed[:-1], f"{signed}é"):
        assert problem(client.get(forged)) == (404, "IMAGE_NOT_FOUND")
    assert len(site.seen) == 1


def test_an_articles_image(server, client, site):
    client.subscribe(site.publish(item("Pictured", '<img src="/a">'), item("Plain")))
    path = f"/api/articles/{client.article('Pictured')['id']}/image"

    site["/a"] = SVG
    headers = client.get(path).headers
    assert (headers["Content-Type"], headers["Cache-Control"]) == ("image/svg+xml", "no-store")
    assert "sandbox" in headers["Content-Security-Policy"]
    assert problem(server.sign_in().get(path))[0] == 404
    assert problem(client.get(f"/api/articles/{client.article('Plain')['id']}/image"))[0] == 404

    for reply, expected in (
        ("<html><script>alert(1)</script>", (502, "REMOTE_FETCH_FAILED")),
        (Reply(headers={"Content-Length": IMAGE_BYTES + 1}), (502, "REMOTE_FETCH_FAILED")),
        (Reply(status=404), (404, "IMAGE_NOT_FOUND")),
    ):
        site["/a"] = reply
        assert problem(client.get(path)) == expected
