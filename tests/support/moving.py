"""A user who has one of everything, and ZIPs taken apart and put together."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from tests.support.client import eventually
from tests.support.replies import guarded
from tests.support.site import PNG, Reply, item, page, pdf, rss

NEWS = [
    item("Read", hour=1),
    item(
        "Unread",
        '<p>Café <img src="/a.png" srcset="/b.png 2x"></p>',
        hour=2,
        extra="<category>Tag</category>",
    ),
    item("Whole", hour=3, extra='<enclosure url="/talk.mp3" type="audio/mpeg" length="7"/>'),
    item("Undated"),
    "<item><description>A note with no title or link</description></item>",
]


def fill_account(server, client, site):
    site.publish(*NEWS, title="News")
    site.publish("Kept", "Lost", path="/left", title="Left")
    site["/private"] = guarded(rss("Secret", title="Private"), "cookie", "key=hunter2")
    site["/picture.png"] = Reply(PNG)
    site["/page"] = page("A page", extra='<figure><img src="/picture.png" alt="Dots"></figure>')
    site["/posts/whole"] = page("Whole", "The whole story.")
    site["/paper.pdf"] = pdf("A paper")

    folder = client.category("Daily")
    client.category("Empty")
    news = client.subscribe(site.url(), category_id=folder["id"], full_text="never")
    client.data(f"/api/feeds/{news['id']}", "PATCH", {"icon": "📰", "selector": "article"})
    private = client.subscribe(site.url("/private"), credentials={"cookie": "key=hunter2"}, full_text="never")
    client.data(f"/api/feeds/{private['id']}", "PATCH", {"name": "Mine", "is_active": False})
    left = client.subscribe(site.url("/left"), full_text="never")
    client.mark("Kept", is_favorite=True)
    client.data(f"/api/feeds/{left['id']}", "DELETE")

    client.data("/api/labels", "POST", {"name": "Unused", "color": "#112233", "description": "Spare"})
    client.mark("Read", is_read=True, labels=["Später"])
    client.settled(client.mark("Whole", is_saved=True)["id"])
    saved = client.save(site.url("/page"), title="My title", labels=["Später", "a, b"])
    marked = client.data(f"/api/articles/{saved['id']}/highlights", "POST", {"quote": "First."})
    server.skip(5)
    client.data(f"/api/highlights/{marked['id']}", "PATCH", {"note": "Noteworthy"})
    client.put(f"/api/articles/{saved['id']}/position", json={"position": 0.25})
    client.data(f"/api/articles/{client.save(site.url('/paper.pdf'))['id']}", "PATCH", {"is_archived": True})
    client.save(site.url("/dead"))

    client.data("/api/settings", "PATCH", {"theme": "dark"})
    profile = {"email": "me@example.org", "recommendation_email_frequency": "weekly"}
    client.data("/api/settings/profile", "PATCH", profile)
    views = {f"feed:{news['id']}": {"order": "oldest"}, "all": {"unread_only": True}}
    client.data("/api/modules/views", "PATCH", {"revision": 0, "config": {"views": views}})
    server.run(server.features.positions.flush())
    eventually(lambda: sum(name.startswith("files/") for name in exported(client)) == 2)


def members_of(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def exported(client):
    """The members of the full export, without the one that holds its date."""
    members = members_of(client.get("/api/exports/full").content)
    assert json.loads(members.pop("leafpost.json"))["version"] == 1
    return members


def zipped(members):
    """An export of ours, with these members."""
    return packed({"leafpost.json": [{"format": "leafpost", "version": 1}]} | members)


def packed(members):
    """A member is bytes, or a list of records."""
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            lines = content if isinstance(content, bytes) else "\n".join(map(json.dumps, content))
            archive.writestr(name, lines)
    return data.getvalue()


def imported(client, data):
    """The finished job."""
    answer = client.post("/api/imports", files={"file": ("export", data)})
    assert answer.status_code == 202, answer.text
    path = f"/api/jobs/{answer.json()['data']['id']}"
    return eventually(lambda: (job := client.data(path))["status"] != "running" and job)
