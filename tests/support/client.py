"""A client of /api that behaves as the web app does."""

import ssl
import time

import httpx

PASSWORD = "a long enough password"
# Making a context loads every root certificate, which takes longer than most tests.
_UNUSED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Client(httpx.Client):
    def __init__(self, origin, **options):
        super().__init__(base_url=origin, trust_env=False, timeout=60, verify=_UNUSED_TLS, **options)

    def take_csrf_token(self):
        self.headers["X-CSRF-Token"] = self.data("/api/auth/csrf")["csrf_token"]

    def log_in(self, username, password=PASSWORD, **more):
        self.take_csrf_token()
        answer = self.post("/api/auth/login", json={"username": username, "password": password, **more})
        if answer.is_success:
            self.user = answer.json()["data"]["user"]
            self.headers["X-CSRF-Token"] = answer.json()["data"]["csrf_token"]
        return answer

    def data(self, path, method="GET", json=None, **params):
        """The `data` of an answer that must succeed."""
        answer = self.request(method, path, json=json, params=params or None)
        assert answer.is_success, answer.text
        return answer.json()["data"] if answer.content else None

    def subscribe(self, url, **more):
        return self.data("/api/feeds", "POST", {"feed_url": url, **more})

    def refresh(self, feed):
        return self.data(f"/api/feeds/{feed['id']}/refresh", "POST")

    def category(self, name):
        return self.data("/api/categories", "POST", {"name": name})

    def articles(self, **params):
        return self.data("/api/articles", **{"per_page": 100, **params})

    def titles(self, **params):
        return [article["title"] for article in self.articles(**params)]

    def article(self, title):
        (found,) = [article for article in self.articles() if article["title"] == title]
        return self.data(f"/api/articles/{found['id']}")

    def mark(self, title, /, **marks):
        return self.data(f"/api/articles/{self.article(title)['id']}", "PATCH", marks)

    def save(self, url, **more):
        """The article, once its page has been fetched or has failed."""
        return self.settled(self.data("/api/articles", "POST", {"url": url, **more})["id"])

    def settled(self, article_id):
        def load():
            article = self.data(f"/api/articles/{article_id}")
            return article["page_status"] != "pending" and article

        return eventually(load)

    def found(self, q, **params):
        return [article["title"] for article in self.data("/api/search", q=q, **params)]

    def import_opml(self, document, **options):
        return self.post("/api/opml/import", files={"file": ("feeds.opml", document)}, **options)

    def assert_counts_add_up(self):
        """The counters must agree with the lists, which are read from the links themselves."""
        everything, cursor = [], {}
        while cursor is not None:
            page = self.get("/api/articles", params={"per_page": 100, **cursor}).json()
            everything += page["data"]
            cursor = page["pagination"]["next_cursor"] and {"cursor": page["pagination"]["next_cursor"]}
        unread = [article["feed"] for article in everything if not article["is_read"]]
        counts = self.data("/api/counts")
        assert (counts["all"], counts["unread"]) == (len(everything), len(unread))
        assert counts["favorites"] == sum(article["is_favorite"] for article in everything)
        for row in counts["feeds"]:
            assert row["unread"] == sum(bool(feed) and feed["id"] == row["feed_id"] for feed in unread)
        folders = [feed and feed["category"] and feed["category"]["id"] for feed in unread]
        assert counts["uncategorized"] == folders.count(None)
        for row in counts["categories"]:
            assert row["unread"] == folders.count(row["category_id"])


def problem(answer):
    """The status and code of an error, with the names of its fields."""
    error = answer.json()["error"]
    return (answer.status_code, error["code"], *error["fields"])


def eventually(check, seconds=30):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return result
