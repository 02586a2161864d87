import feedparser


def share_path(client, name="Tea"):
    (label,) = [label for label in client.data("/api/labels") if label["name"] == name]
    return f"/api/labels/{label['id']}/share"


def publish(client, name="Tea", **options):
    return client.data(share_path(client, name), "PUT", options)


def shared_titles(visitor, share):
    return [entry.title for entry in feedparser.parse(visitor.get(share["feed_url"]).content).entries]
