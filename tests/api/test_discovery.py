from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.replies import guarded, redirect
from tests.support.site import PNG, Reply, rss

ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><title>In Atom</title></feed>'


def page(*head):
    return f"<!DOCTYPE html><html><head>{''.join(head)}</head><body>Hello</body></html>"


def alternate(href, kind="application/rss+xml", title=""):
    return f'<link rel="alternate" type="{kind}" href="{href}" title="{title}">'


def discover(client, url, **more):
    return client.post("/api/feed-discovery", json={"url": url, **more})


@cases(
    ("pages", "typed", "found"),
    {
        "a-feed": ({"/x": rss("One")}, "/x", [("/x", "A feed", "rss")]),
        "pattern-before-links": (
            {"/@ada": page(alternate("/all")), "/@ada.rss": rss(), "/all": rss()},
            "/@ada",
            [("/@ada.rss", "@ada", "rss")],
        ),
        "pattern-on-the-canonical": (
            {"/me": page('<link rel="canonical" href="/@ada">'), "/@ada.rss": rss()},
            "/me",
            [("/@ada.rss", "@ada", "rss")],
        ),
        "pattern-behind-a-refused-page": (
            {"/@ada": Reply(status=403), "/@ada.rss": rss()},
            "/@ada",
            [("/@ada.rss", "@ada", "rss")],
        ),
        "pattern-that-gives-nothing": (
            {"/@ada": page(alternate("/all")), "/all": rss()},
            "/@ada",
            [("/all", "A feed", "rss")],
        ),
        "every-link-even-if-down": (
            {
                "/": page(
                    alternate("/a", "application/atom+xml"),
                    alternate("/down", title="Comments"),
                    alternate("/wp-json/1", "application/json"),
                ),
                "/a": ATOM,
                "/feed.xml": rss(),
            },
            "/",
            [("/a", "In Atom", "atom"), ("/down", "Comments", "rss")],
        ),
        "links-against-the-final-address": (
            {"/": redirect(302, "/en/"), "/en/": page(alternate("news")), "/en/news": rss()},
            "/",
            [("/en/news", "A feed", "rss")],
        ),
        "directory-before-root": (
            {"/blog/": page(), "/blog/index.xml": rss(), "/feed.xml": rss()},
            "/blog/",
            [("/blog/index.xml", "A feed", "rss")],
        ),
        "first-guess-that-parses": (
            {"/blog/": page(), "/feed/": page(), "/atom.xml": ATOM, "/index.xml": rss()},
            "/blog/",
            [("/atom.xml", "In Atom", "atom")],
        ),
    },
)
def test_candidates(client, site, pages, typed, found):
    for path, reply in pages.items():
        site[path] = reply

    feeds = discover(client, site.url(typed)).json()["data"]["feeds"]

    assert [(feed["url"].removeprefix(site.origin), feed["title"], feed["type"]) for feed in feeds] == found


def test_failures(client, site):
    site["/"], site["/picture"] = page(), PNG

    assert problem(discover(client, site.url("/"))) == (422, "NO_FEED_FOUND")
    assert problem(discover(client, site.url("/picture"))) == (422, "UNSUPPORTED_REMOTE_CONTENT")
    assert problem(discover(client, site.url("/none"))) == (502, "REMOTE_FETCH_FAILED")
    assert problem(discover(client, "javascript:alert(1)")) == (422, "VALIDATION_ERROR", "url")


def test_subscribing_reuses_the_body_and_discovery_then_knows_the_subscription(client, site):
    site["/"] = page(alternate(site.publish("One", "Two")))

    found = discover(client, site.url("/")).json()["data"]
    feed = client.subscribe(found["feeds"][0]["url"])

    assert (found["site_url"], found["feeds"][0]["feed_id"]) == (site.url("/"), None)
    assert [item["title"] for item in found["feeds"][0]["preview"]] == client.titles() == ["Two", "One"]
    assert len(site.requests()) == 1
    assert discover(client, site.url()).json()["data"]["feeds"][0]["feed_id"] == feed["id"]


def test_what_credentials_got_is_not_reused_without_them(client, site, other_site):
    site["/feed"] = guarded(rss("Paid"), "cookie", "a=1")
    site["/"] = page(alternate("/feed"), alternate(other_site.publish()))

    feeds = discover(client, site.url("/"), credentials={"cookie": "a=1"}).json()["data"]["feeds"]

    assert feeds[0]["preview"][0]["title"] == "Paid"
    assert "cookie" not in other_site.seen[0].headers
    assert problem(client.post("/api/feeds", json={"feed_url": site.url()})) == (502, "FEED_FETCH_FAILED")


def test_ten_attempts_for_each_user(start_server, site):
    server = start_server(RATE_LIMITER_ENABLED="true")
    client, url = server.sign_in(), site.publish()

    assert [discover(client, url).status_code for _ in range(10)] == [200] * 10
    assert problem(discover(client, url)) == (429, "TOO_MANY_ATTEMPTS")
    assert discover(server.sign_in(), url).status_code == 200
