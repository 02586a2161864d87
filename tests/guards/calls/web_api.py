"""Calls of /api. A new route gets the one that `Owner` has for it."""

import itertools

from tests.support.client import PASSWORD, eventually
from tests.support.events import listening
from tests.support.routes import DIALECTS

FILTERS = ("all", "unread", "read", "favorites", "saved", "archived")
_ELSEWHERE = tuple(prefix for dialect in DIALECTS for prefix in dialect.prefixes if prefix != "/api/")
# Each of these uses up something that an earlier one needs.
_LAST = (
    "DELETE /api/labels/{label_id}/share",
    "POST /api/labels/{label_id}/merge",
    "POST /api/feeds/unsubscribe",
    "DELETE /api/feeds/{feed_id}",
    "DELETE /api/labels/{label_id}",
    "DELETE /api/articles/{article_id}",
    "DELETE /api/auth/sessions/{session_id}",
    "POST /api/auth/login",
    "POST /api/auth/logout",
    "POST /api/auth/logout-all",
    "POST /api/auth/register",
    "POST /api/auth/setup",
    "POST /api/settings/password",
)


def places_of(account):
    ids = account.ids
    return {
        "everywhere": {},
        "in a folder": {"category_id": ids["category_id"]},
        "in no folder": {"category": "uncategorized"},
        "in a feed": {"feed_id": ids["feed_id"]},
        "with a label": {"label_id": ids["label_id"]},
    }


def read(tour):
    account = tour.account
    for (place, query), state in itertools.product(places_of(account).items(), FILTERS):
        tour.api(f"GET /api/articles: {state} {place}", filter=state, **query)
        tour.api(f"GET /api/search: {state} {place}", q="about", filter=state, **query)
    tour.api("GET /api/articles: by cursor", cursor="0_1909283600_1", max_id=10**6)
    tour.api("GET /api/articles: arrivals", after_id=1)
    tour.api("GET /api/search: by relevance", q="about", order="relevance")
    tour.api("GET /api/articles/contents", ids=",".join(map(str, account.article_ids)))
    tour.api("GET /api/highlights: searched", q="about")
    tour.api("GET /api/highlights: all")
    tour.api("GET /api/highlights: of an article", article_id=account.ids["article_id"])
    tour.api("GET /api/exports/epub: of a label", label_id=account.ids["label_id"])
    tour.record("GET /api/events", lambda: _listen(tour))
    for name in _remaining(tour, "GET"):
        tour.api(name)


def change(tour):
    ids, many = tour.account.ids, tour.account.article_ids
    tour.api("PATCH /api/articles: read", ids=many, is_read=True)
    tour.api("PATCH /api/articles: unread", ids=many, is_read=False)
    tour.api("PATCH /api/articles/{article_id}: read", is_read=True)
    tour.api("PATCH /api/articles/{article_id}: saved", is_saved=True)
    tour.api("PATCH /api/feeds/{feed_id}: moved", category_id=None)
    tour.api("PATCH /api/feeds/{feed_id}: moved back", category_id=ids["category_id"])
    tour.api("POST /api/rules/preview: of feeds")
    tour.api("POST /api/rules/preview: of saved pages", scope={"kind": "saved"})
    tour.api("POST /api/feeds/{feed_id}/refresh")
    tour.api("POST /api/feeds/refresh")
    for place, query in (places_of(tour.account) | {"of a search": {"q": "about"}}).items():
        undo_id = tour.api(f"POST /api/articles/mark-read: {place}", **query).json()["data"]["undo_id"]
        tour.api(f"POST /api/articles/mark-read/{{undo_id}}/undo: {place}", undo_id=undo_id)
    tour.api("PATCH /api/feeds: paused", is_active=False)
    tour.api("PATCH /api/feeds: resumed", is_active=True)
    for method in ("PATCH", "PUT", "POST"):
        for name in _remaining(tour, method):
            tour.api(name)


def delete(tour):
    ids = tour.account.ids
    for name in _remaining(tour, "DELETE"):
        tour.api(name)
    tour.api("DELETE /api/labels/{label_id}/share")
    tour.api("POST /api/labels/{label_id}/merge")
    tour.api("DELETE /api/labels/{label_id}", label_id=ids["into_id"])
    tour.api("POST /api/feeds/unsubscribe")
    tour.api("POST /api/feeds/restore: with its articles", ids=[ids["feed_id"]])
    tour.api("DELETE /api/feeds/{feed_id}")
    tour.api("DELETE /api/articles/{article_id}")


def sign_in_and_out(tour):
    username, browser = tour.web.user["username"], tour.server.stranger()
    call = tour.caller(browser, session_id=tour.account.ids["session_id"])
    for name, body, status in (
        ("setup", {"token": "used", "username": "first"}, 403),
        ("register", {"username": f"friend of {username}"}, None),
        ("logout", None, None),
        ("login", {"username": username}, None),
    ):
        browser.take_csrf_token()
        call(f"POST /api/auth/{name}", status, json=body and body | {"password": PASSWORD})
    browser.take_csrf_token()
    call("DELETE /api/auth/sessions/{session_id}")
    call("POST /api/settings/password", json={"current_password": PASSWORD, "new_password": PASSWORD})
    browser.take_csrf_token()
    call("POST /api/auth/logout-all")


def _remaining(tour, method):
    def is_wanted(name):
        path = name.split()[1]
        is_apart = f"{path}/".startswith((*_ELSEWHERE, "/api/admin/")) or name in _LAST
        return name.startswith(method) and not is_apart

    return tour.remaining(is_wanted)


def _listen(tour):
    """Until the stream has looked for events, and waits."""
    with listening(tour.web) as events:
        eventually(
            lambda: any("FROM events" in s.sql and "LIMIT" in s.sql for s in tour.calls["GET /api/events"])
        )
        return events.answer
