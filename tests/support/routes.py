"""The server's own route table, and users who own one of everything that a route can name."""

import dataclasses
from typing import NamedTuple
from unittest.mock import Mock

import msgspec

from leafpost.cli.service import web_settings
from leafpost.config import Settings
from leafpost.features.catalogue import Features
from leafpost.web.app import create_web
from tests.support.client import PASSWORD
from tests.support.miniflux import TOKEN, Miniflux
from tests.support.newsletters import new_address, one_click_sender
from tests.support.push import PushReceiver
from tests.support.servers import free_port
from tests.support.site import PNG, Reply, item, opml, outline, pdf

_GATE = create_web(
    Features(*(Mock(forms=()) for _ in dataclasses.fields(Features))), web_settings(Settings())
)
DIALECTS = _GATE.dialects
_RULE = {"name": "Quiet", "scope": {"kind": "saved"}, "actions": {"mark_read": True}}


class Route(NamedTuple):
    method: str
    path: str
    in_path: tuple
    in_query: tuple
    in_body: tuple | None
    is_described: bool

    def __str__(self):
        return f"{self.method} {self.path}"


def _described(route, handler, method):
    dependencies = handler.resolve_dependencies()
    functions = [handler, *dependencies.values()]
    parameters = {name for function in functions for name in function.parsed_fn_signature.parameters}
    in_query = parameters - {"request", "data", *dependencies, *route.path_parameters}
    body = handler.parsed_data_field
    in_body = body and tuple(field.name for field in msgspec.structs.fields(body.annotation))
    return Route(
        method,
        route.path_format,
        tuple(route.path_parameters),
        tuple(sorted(in_query)),
        in_body,
        handler.resolve_include_in_schema(),
    )


ROUTES = sorted(
    _described(route, handler, method)
    for route in _GATE.routes.routes
    for handler in route.route_handlers
    for method in handler.http_methods - {"OPTIONS"}
    if not route.path.startswith("/unserved")
)


def pictured(site):
    picture = f'<enclosure url="{site.url("/picture.png")}" type="image/png" length="70"/>'
    return item("Pictured", extra=picture)


def publish_everything(site):
    site["/favicon.ico"] = site["/picture.png"] = Reply(PNG, headers={"Content-Type": "image/png"})
    site.publish(pictured(site))
    site["/paper.pdf"] = pdf("A paper")
    site.publish("Other", path="/other")
    site.publish("Left", path="/left")
    Miniflux(site)


class Owner:
    """A new user of a site that `publish_everything` has filled."""

    def __init__(self, server, site):
        self.client = client = server.sign_in()
        self._site = site
        self._removed = client.subscribe(site.url("/left"))["id"]
        client.data(f"/api/feeds/{self._removed}", "DELETE")
        category = client.category("Folder")
        feed = client.subscribe(site.url(), category_id=category["id"])
        server.run(server.features.icons.fetch_due())
        undo_id = client.data("/api/articles/mark-read", "POST", {})["undo_id"]
        client.import_opml(opml(outline(site.url())))
        (self._article,) = client.articles()
        marked = f"/api/articles/{self._article['id']}/highlights"
        self._pdf_id = client.data("/api/articles", "POST", {"url": site.url("/paper.pdf")})["id"]
        client.settled(self._pdf_id)
        self._hook = {"kind": "webhook", "name": "Hook", "url": site.url("/other")}
        self._mailbox = {"host": "127.0.0.1", "port": free_port(), "username": "me", "password": "secret"}
        self.ids = {
            "address_id": new_address(client)["id"],
            "mailbox_id": client.data("/api/newsletters/mailboxes", "POST", self._mailbox)["id"],
            "sender_id": one_click_sender(server, client, site.url("/other"))["id"],
            "destination_id": client.data("/api/notifications/destinations", "POST", self._hook)["id"],
            "article_id": self._article["id"],
            "category_id": category["id"],
            "feed_id": feed["id"],
            "highlight_id": client.data(marked, "POST", {"quote": "All about"})["id"],
            "into_id": client.data("/api/labels", "POST", {"name": "Wider"})["id"],
            "key_id": client.data("/api/keys", "POST", {"kind": "api-token", "name": "A"})["key"]["id"],
            "label_id": client.data("/api/labels", "POST", {"name": "Narrow"})["id"],
            "job_id": client.data("/api/jobs")[0]["id"],
            "session_id": client.data("/api/auth/sessions")[0]["id"],
            "rule_id": client.data("/api/rules", "POST", _RULE)["id"],
            "search_id": client.data("/api/searches", "POST", {"q": "pictured"})["id"],
            "undo_id": undo_id,
        }
        client.data(f"/api/labels/{self.ids['label_id']}/share", "PUT", {})

    def everything(self):
        paths = (
            "categories",
            "feeds",
            "articles",
            "counts",
            "jobs",
            "labels",
            "rules",
            "searches",
            "highlights",
            "newsletters",
            "newsletters/senders",
            "shares",
            "modules",
            "auth/me",
            "notifications/destinations",
            "notifications/feeds",
        )
        return [self.client.data(f"/api/{path}") for path in paths]

    def value(self, route, name):
        """The user's own value for a parameter that names something."""
        if route.path == "/api/feeds/restore":
            return [self._removed]
        if route.path.endswith("/file"):
            return self._pdf_id
        if name == "ids":
            key = self.ids[
                {"articles": "article_id", "feeds": "feed_id", "labels": "label_id"}[route.path.split("/")[2]]
            ]
            return str(key) if name in route.in_query else [key]
        known = self.ids | {"name": "appearance", "key": "unread"}
        assert name in known, f"Give Owner something for `{name}` of {route} to name."
        return known[name]

    def send(self, route, **changes):
        """A request that succeeds, but for the changes."""
        in_path = {name: changes.pop(name, None) or self.value(route, name) for name in route.in_path}
        given = self._valid(route) | changes
        query = {name: given.pop(name) for name in route.in_query if name in given}
        files = {"file": given.pop("file")} if "file" in given else None
        return self.client.request(
            route.method, route.path.format(**in_path), params=query, json=given or None, files=files
        )

    def _valid(self, route):
        signature = self._article["image_url"].rpartition("signature=")[2].partition("&")[0]
        valid = {
            "GET /api/images": {"url": self._site.url("/picture.png"), "signature": signature},
            "GET /api/search": {"q": "pictured"},
            "PATCH /api/articles": {"is_favorite": True},
            "PATCH /api/articles/{article_id}": {"is_favorite": True},
            "PATCH /api/categories/{category_id}": {"name": "Renamed"},
            "PATCH /api/digest": {"hour": 8},
            "PATCH /api/feeds": {"is_active": False},
            "PATCH /api/feeds/{feed_id}": {"name": "Renamed"},
            "PATCH /api/modules/{name}": {"revision": 0},
            "PATCH /api/modules/views": {"revision": 0},
            "PATCH /api/settings": {"theme": "dark"},
            "PATCH /api/settings/profile": {
                "email": "a@example.org",
                "recommendation_email_frequency": "daily",
            },
            "PATCH /api/highlights/{highlight_id}": {"note": "Noted"},
            "PATCH /api/labels/{label_id}": {"name": "Renamed"},
            "POST /api/articles": {"url": self._site.url("/page")},
            "POST /api/articles/{article_id}/highlights": {"quote": "Pictured"},
            "POST /api/keys": {"kind": "app-password", "name": "Phone"},
            "POST /api/notifications/destinations": self._hook,
            "PATCH /api/notifications/destinations/{destination_id}": {"name": "Renamed"},
            "PUT /api/notifications/browser": {"name": "Browser", **PushReceiver(self._site).subscription},
            "POST /api/newsletters/addresses": {"name": "New"},
            "PATCH /api/newsletters/addresses/{address_id}": {"name": "Renamed"},
            "POST /api/newsletters/mailboxes": self._mailbox,
            "PUT /api/newsletters/mailboxes/{mailbox_id}": self._mailbox,
            "POST /api/labels": {"name": "New"},
            "POST /api/rules": _RULE,
            "POST /api/rules/preview": {"match": "all"},
            "PUT /api/rules/{rule_id}": _RULE,
            "PATCH /api/rules/{rule_id}": {"is_enabled": False},
            "POST /api/searches": {"q": "tides"},
            "PATCH /api/searches/{search_id}": {"name": "Renamed"},
            "PUT /api/labels/{label_id}/share": {"shows_highlights": True},
            "POST /api/labels/{label_id}/merge": {"into_id": self.ids["into_id"]},
            "POST /api/articles/mark-read": {"filter": "all"},
            "POST /api/auth/login": {"username": self.client.user["username"], "password": PASSWORD},
            "POST /api/auth/register": {
                "username": f"friend of {self.client.user['id']}",
                "password": PASSWORD,
            },
            "POST /api/auth/setup": {"token": "used", "username": "first", "password": PASSWORD},
            "POST /api/categories": {"name": "New"},
            "POST /api/feed-discovery": {"url": self._site.url("/other")},
            "POST /api/feeds": {"feed_url": self._site.url("/other")},
            "POST /api/imports": {"file": f"url\n{self._site.url('/page')}\n".encode()},
            "POST /api/imports/miniflux": {"url": self._site.origin, "token": TOKEN},
            "POST /api/opml/import": {"file": opml(outline(self._site.url("/other")))},
            "POST /api/settings/password": {"current_password": PASSWORD, "new_password": PASSWORD},
            "PUT /api/articles/{article_id}/position": {"position": 0.5},
            "PUT /api/modules/views/{key}": {"order": "oldest"},
        }.get(str(route), {})
        if "ids" in (*route.in_query, *(route.in_body or ())):
            valid["ids"] = self.value(route, "ids")
        assert valid or route.in_body is None, f"Give Owner a valid body for {route}."
        return valid
