"""Calls of the four APIs that other people's apps speak."""

from leafpost.web.dialects import unfollowed
from tests.support.apps import LABEL, STATE
from tests.support.client import PASSWORD
from tests.support.site import opml, outline

_RANGE = {"start": "/p[1]", "startOffset": 0, "end": "/p[1]", "endOffset": 3}


def google_reader(tour):
    account, client = tour.account, tour.apps.reader
    feed, items = f"feed/{account.ids['feed_id']}", {"i": account.article_ids}
    streams = {
        "everything": {"s": STATE + "reading-list"},
        "unread": {"s": STATE + "reading-list", "xt": STATE + "read"},
        "read lately": {"s": STATE + "read", "ot": 1},
        "since": {"s": STATE + "reading-list", "ot": 1, "c": 10**6},
        "starred": {"s": STATE + "starred"},
        "a feed": {"s": feed},
        "no feed": {"s": f"feed/{unfollowed.FEED_ID}"},
        "a folder": {"s": LABEL + "Folder"},
        "unread in a feed": {"s": feed, "xt": STATE + "read"},
        "unread in a folder": {"s": LABEL + "Folder", "xt": STATE + "read"},
        "a label": {"s": LABEL + "Narrow"},
    }
    call = tour.caller(client, stream=feed)
    for name, query in streams.items():
        call(f"GET /reader/api/0/stream/items/ids: {name}", params=query)
    for number, mount in enumerate(("", "/api/greader.php")):
        api, folder = f"{mount}/reader/api/0", f"{LABEL}Made {number}"
        for method, way in (("GET", "params"), ("POST", "data")):
            login = {"Email": tour.apps.username, "Passwd": PASSWORD}
            call(f"{method} {mount}/accounts/ClientLogin", **{way: login})
            call(f"{method} {api}/stream/items/contents", **{way: items})
            for path in ("token", "stream/items/ids", "stream/contents", "stream/contents/{stream}"):
                call(f"{method} {api}/{path}")
        for path in ("subscription/export", "subscription/list", "tag/list", "unread-count", "user-info"):
            call(f"GET {api}/{path}")
        call(f"GET {mount}/reader/atom/{{stream}}")
        added = call(f"POST {api}/subscription/quickadd", data={"quickadd": tour.new_feed(f"added{number}")})
        call(f"POST {api}/subscription/import", content=opml(outline(tour.new_feed(f"listed{number}"))))
        for path, form in {
            "subscription/edit": {"ac": "edit", "s": added.json()["streamId"], "a": folder},
            "rename-tag": {"s": folder, "dest": f"{folder} again"},
            "disable-tag": {"s": f"{folder} again"},
            "mark-all-as-read": {"s": feed},
            "edit-tag": items | {"r": STATE + "read"},
            "edit-tag: labelled": items | {"a": f"{LABEL}Tagged {number}"},
        }.items():
            call(f"POST {api}/{path}", data=form)
    call("GET /api/greader.php")


def fever(tour):
    ids, call = tour.account.ids, tour.caller(tour.server.stranger())
    key, many = {"api_key": tour.apps.fever_key}, ",".join(map(str, tour.account.article_ids))
    for route in ("GET /fever", "GET /api/fever.php", "POST /api/fever.php"):
        assert call(route, params=key).json()["auth"] == 1
    for name, form in {
        "groups and feeds": {"groups": "", "feeds": ""},
        "favicons": {"favicons": ""},
        "items": {"items": "", "since_id": 1},
        "items of a feed": {"items": "", "feed_ids": ids["feed_id"]},
        "items by id": {"items": "", "with_ids": many},
        "ids": {"unread_item_ids": "", "saved_item_ids": ""},
        "mark a group": {"mark": "group", "as": "read", "id": ids["category_id"]},
        "mark items": {"mark": "item", "as": "unread", "id": many},
    }.items():
        assert "error" not in call(f"POST /fever: {name}", data=key | form).json()


def wallabag(tour):
    call, url = tour.caller(tour.apps.wallabag), tour.new_page("entry")
    grant = {"grant_type": "password", "username": tour.apps.username, "password": PASSWORD}
    refresh = call("POST /wallabag/oauth/v2/token", data=grant).json()["refresh_token"]
    call("GET /wallabag/oauth/v2/token", params={"grant_type": "refresh_token", "refresh_token": refresh})
    created = call("POST /wallabag/api/entries", data={"url": url, "tags": "one,two,three"}).json()
    tags = [tag["id"] for tag in created["tags"]]
    call = tour.caller(tour.apps.wallabag, entry_id=created["id"], subject_id=created["id"])
    entry, annotations = "/wallabag/api/entries/{entry_id}", "/wallabag/api/annotations/{subject_id}"
    note = {"subject_id": call(f"POST {annotations}", json={"quote": "Fir", "ranges": [_RANGE]}).json()["id"]}
    for name, query in {
        "all": {},
        "unread": {"archive": 0},
        "archived": {"archive": 1},
        "starred": {"starred": 1},
        "tagged": {"tags": "one"},
        "changed": {"since": 1, "sort": "updated"},
    }.items():
        call(f"GET /wallabag/api/entries: {name}", params=query)
    for name, value in {"url": url, "hashed_url": created["hashed_url"]}.items():
        call(f"GET /wallabag/api/entries/exists: by {name}", params={name: value})
    call(f"GET {entry}/export.epub")
    call("GET /wallabag/view/{entry_id}", 302)
    for name in tour.remaining(lambda name: name.startswith("GET /wallabag")):
        call(name, 400 if "/export" in name else None)
    call(f"PATCH {entry}", data={"archive": 1})
    call(f"PATCH {entry}/reload")
    call(f"POST {entry}/tags", data={"tags": "four"})
    call(f"PUT {annotations}", at=note, json={"text": "Noted"})
    call(f"DELETE {annotations}", at=note)
    call(f"DELETE {entry}/tags/{{tag_id}}", at={"tag_id": tags[0]})
    call("DELETE /wallabag/api/tags/{tag_id}", at={"tag_id": tags[1]})
    call("DELETE /wallabag/api/tags/label", params={"tags": "four"})
    call(f"DELETE {entry}")


def v1(tour):
    ids, client = tour.account.ids, tour.apps.v1
    call = tour.caller(client, slug=f"{ids['article_id']:012x}", subscription_id=ids["feed_id"])
    made = {
        "folder_id": call("POST /v1/folders", json={"name": "Of v1"}).json()["folder"]["id"],
        "label_id": call("POST /v1/labels", json={"name": "Of v1"}).json()["label"]["id"],
    }
    for noun in ("links", "articles"):
        call(f"POST /v1/{noun}", json={"url": tour.new_page(noun)})
        call(f"PATCH /v1/{noun}/{{slug}}", json={"is_read": noun == "links", "reading_progress": 0.5})
        added = call(f"POST /v1/{noun}/{{slug}}/highlights", json={"quote": "All"})
        made["highlight_id"] = added.json()["highlight"]["id"]
    added = call("POST /v1/subscriptions", json={"url": tour.new_feed("subscribed")})
    made["subscription_id"] = added.json()["subscription"]["id"]
    call("POST /v1/opml/import", content=opml(outline(tour.new_feed("imported"))))
    call("GET /v1/search", params={"q": "about"})
    for name in tour.remaining(lambda name: name.startswith(("GET /v1", "HEAD /v1"))):
        call(name)
    for name, query in {
        "unread": {"is_read": "false"},
        "starred": {"is_starred": "true"},
        "saved": {"is_saved": "true"},
        "in a folder": {"folder_id": ids["category_id"]},
        "with a label": {"label_id": ids["label_id"]},
    }.items():
        call(f"GET /v1/links: {name}", params=query)
    for path, body in {
        "subscriptions/{subscription_id}": {"folder_id": made["folder_id"]},
        "folders/{folder_id}": {"name": "Still of v1"},
        "labels/{label_id}": {"name": "Still of v1"},
        "highlights/{highlight_id}": {"annotation": "Noted"},
    }.items():
        call(f"PATCH /v1/{path}", at=made, json=body)
        call(f"DELETE /v1/{path}", at=made)
    call = tour.caller(tour.server.stranger())
    login = {"email": f"{tour.apps.username}.v1@example.org", "password": PASSWORD}
    call("POST /v1/users", json=login | {"username": f"{tour.apps.username} of v1"})
    call("POST /v1/tokens/authentication", json=login)
    call("DELETE /v1/tokens/authentication")
