"""A stand-in for Miniflux's API, with the shapes of version 2.2."""

import hashlib
import itertools
import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from tests.support.site import MARCH_1, Reply

TOKEN = "the-api-key"
_BASIC = "Basic YWRtaW46c2VjcmV0"  # admin:secret


def at_hour(hour):
    return datetime.fromtimestamp(MARCH_1 + hour * 3600, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Miniflux:
    def __init__(self, site):
        self.url = site.origin
        self.categories = [{"id": 1, "title": "All", "user_id": 1, "hide_globally": False}]
        self.feeds, self.entries = [], []
        self.before_entries = lambda after: None
        self._site = site
        self._ids = itertools.count(1)
        self._serve("categories", lambda query: self.categories)
        self._serve("feeds", lambda query: self.feeds)
        self._serve("entries", lambda query: self._page(self.entries, query))

    def feed(self, url, title="A feed", folder="All", **settings):
        if folder not in [category["title"] for category in self.categories]:
            self.categories.append({"id": len(self.categories) + 1, "title": folder})
        feed = {
            "id": next(self._ids),
            "feed_url": url,
            "title": title,
            "category": next(category for category in self.categories if category["title"] == folder),
            "checked_at": at_hour(-1),
            "parsing_error_count": 0,
            "icon": None,
            **dict.fromkeys(("username", "password", "cookie", "scraper_rules", "rewrite_rules"), ""),
            **dict.fromkeys(("crawler", "disabled", "fetch_via_proxy"), False),
            **settings,
        }
        self.feeds.append(feed)

        def entries(query):
            self.before_entries(int(query["after_entry_id"]))
            return self._page([entry for entry in self.entries if entry["feed_id"] == feed["id"]], query)

        self._serve(f"feeds/{feed['id']}/entries", entries)
        return feed

    def entry(self, feed, title, hour, guid=None, **more):
        """By default it is what `site.item` publishes under this title."""
        slug = title.lower().replace(" ", "-")
        self.entries.append(
            {
                "id": next(self._ids),
                "feed_id": feed["id"],
                "status": "unread",
                "hash": hashlib.sha256((guid or slug).encode()).hexdigest(),
                "title": title,
                "url": "{}://{}/posts/{}".format(*urlsplit(feed["feed_url"])[:2], slug),
                "published_at": at_hour(hour),
                "created_at": at_hour(hour).replace("Z", ".123456Z"),
                "content": f"<p>Miniflux's copy of {title}.</p>",
                "author": "",
                "starred": False,
                "enclosures": [],
                "tags": None,
                "feed": feed,
                **more,
            }
        )

    def _page(self, entries, query):
        later = [entry for entry in entries if entry["id"] > int(query.get("after_entry_id", 0))]
        return {"total": len(later), "entries": later[: int(query.get("limit", 100))]}

    def _serve(self, path, answer):
        def reply(seen):
            if seen.headers.get("x-auth-token") != TOKEN and seen.headers.get("authorization") != _BASIC:
                return Reply('{"error_message":"access unauthorized"}', 401)
            return json.dumps(answer(dict(parse_qsl(urlsplit(seen.path).query))))

        self._site[f"/v1/{path}"] = reply
