"""Calls that need no account, and the administrator's."""

import hmac
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import select

from leafpost.schema.forms import form_subscribers
from tests.support.client import PASSWORD, eventually
from tests.support.digests import link_in
from tests.support.forms import CONTACT, ORIGIN

METRICS_TOKEN = "a-token-that-opens-the-metrics"


def shares_and_pictures(tour):
    call = tour.caller(tour.server.stranger())
    share = tour.web.data(f"/api/labels/{tour.account.ids['label_id']}/share")
    for name in tour.remaining(lambda name: " /shared" in name):
        call(name, params=_query_of(share["feed_url"]))
    feeds = tour.apps.reader.get("/subscription/list").json()["subscriptions"]
    call("GET /pictures/icon", params=_query_of(next(filter(None, (feed["iconUrl"] for feed in feeds)))))
    link = tour.apps.v1.get(f"/links/{tour.account.ids['article_id']:012x}").json()["link"]
    call("GET /pictures/image", params=_query_of(link["image_url"]))
    call("GET /health")
    call("GET /metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})


def websub(tour, hub):
    server, topic, requests = tour.server, tour.site.url("/pushed"), tour.server.features.hub_requests
    tour.site["/pushed"] = hub.feed(topic, "Polled")
    tour.web.subscribe(topic)
    for chore in (requests.send_due, requests.wait):
        server.run(chore())
    (asked,) = [asked for asked in hub.asked if asked.topic == topic]
    call = tour.caller(server.stranger(), token=asked.callback.rpartition("/")[2])
    tour.record("GET /websub/{token}", lambda: hub.verify(asked))
    body = hub.feed(topic, "Polled", "Pushed").encode()
    signature = f"sha256={hmac.digest(asked.secret.encode(), body, 'sha256').hex()}"
    call("POST /websub/{token}", content=body, headers={"X-Hub-Signature": signature})


def digests(tour, smtp):
    server, address = tour.server, f"{tour.apps.username}@example.org"
    call = tour.caller(server.stranger())

    def follow(action):
        def mails():
            server.run(server.features.outbox.deliver_due())
            return [
                mail for mail in smtp.messages if mail.rcpt_tos == [address] and f"/{action}?" in mail.text
            ]

        query = _query_of(link_in(eventually(mails)[-1], action))
        for method in ("GET", "POST"):
            call(f"{method} /digests/{action}", params=query)

    tour.api("PATCH /api/settings/profile", email=address)
    tour.api("POST /api/digest/confirmation")
    follow("confirm")
    tour.api("POST /api/digest/sample")
    follow("unsubscribe")


def forms(tour, size):
    call, sent = tour.caller(tour.server.stranger()), {"headers": {"Origin": ORIGIN}}
    for number in range(size):
        address = f"{tour.apps.username}.{number}@example.net"
        call(f"POST /forms/contact: {number}", json=CONTACT, **sent)
        call(f"POST /forms/newsletter: {number}", json={"email": address}, **sent)
        for name in ("contact", "newsletter"):
            tour.calls[f"POST /forms/{name}"] = tour.calls.pop(f"POST /forms/{name}: {number}")
    (row,) = tour.server.query(select(form_subscribers).order_by(form_subscribers.c.id.desc()).limit(1))
    for action, token in (("confirm", row.confirming_token), ("unsubscribe", row.leaving_token)):
        for method in ("GET", "POST"):
            call(f"{method} /lists/{action}", params={"token": token})


def administration(tour, admin):
    submission_id = admin.data("/api/admin/submissions")["submissions"][0]["id"]
    call = tour.caller(admin, user_id=tour.web.user["id"], submission_id=submission_id)
    call("GET /api/admin/subscribers/export", params={"form": "newsletter"})
    for name in tour.remaining(lambda name: name.startswith("GET /api/admin/")):
        call(name)
    call("GET /api/admin/users: searched", params={"q": "reader"})
    call("GET /api/admin/submissions: of a form", params={"form": "contact"})
    call("POST /api/admin/submissions/{submission_id}/retry")
    call("DELETE /api/admin/submissions/{submission_id}")
    call("POST /api/admin/users", json={"username": f"{tour.apps.username} anew", "password": PASSWORD})
    call("PATCH /api/admin/users/{user_id}", json={"is_banned": True})


def _query_of(url):
    return dict(parse_qsl(urlsplit(url).query))
