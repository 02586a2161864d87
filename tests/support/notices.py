"""The worker's part in notifications, done at a test's word, and what receivers got."""

import json

from sqlalchemy import select

from leafpost.features.notifications.gathering import QUIET_SECONDS
from leafpost.schema.infra import outbox
from tests.support.client import eventually

DESTINATIONS = "/api/notifications/destinations"


def add_destination(client, site, kind="webhook", path="/hook", **more):
    site["/" if kind == "ntfy" else path] = "{}"
    return client.data(DESTINATIONS, "POST", {"kind": kind, "name": kind, "url": site.url(path), **more})


def send_test(client, destination):
    return client.post(f"{DESTINATIONS}/{destination['id']}/test")


def follow(client, site, path="/feed", title="News"):
    """A chosen feed that holds one old item."""
    feed = client.subscribe(site.publish(f"Old {title}"[:20], path=path, title=title), full_text="never")
    client.data(f"/api/notifications/feeds/{feed['id']}", "PUT")
    return feed


def bring(client, site, feed, *items):
    site.publish(*items, path=feed["feed_url"].removeprefix(site.origin), title=feed["name"])
    client.refresh(feed)


def waiting(server):
    return server.query(select(outbox).where(outbox.c.status == "waiting"))


def deliver(server, after=QUIET_SECONDS):
    """Moves the clock, and tries all that is due."""
    server.skip(after)
    server.run(server.features.gathering.queue_due())

    def is_done():
        server.run(server.features.outbox.deliver_due())
        return all(message.due_at > server.now() for message in waiting(server))

    eventually(is_done)


def posted(site, path="/hook"):
    return [json.loads(seen.body) for seen in site.requests(path) if seen.method == "POST"]


def told(site, path="/hook"):
    """The titles in each of a webhook's requests."""
    return [[article["title"] for article in body["data"]["articles"]] for body in posted(site, path)]
