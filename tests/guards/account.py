"""A user who has some number of everything."""

from tests.support.newsletters import letter, new_address, receive
from tests.support.routes import Owner, pictured
from tests.support.site import PNG, Reply, page, rss


class Account(Owner):
    """Has `size` more of each thing than an Owner, and that many articles, labels and highlights in each."""

    def __init__(self, server, site, size):
        super().__init__(server, site)
        client, ids = self.client, self.ids
        site["/page"] = page("A page")
        for number in range(size):
            self._add_one_of_each(server, site, number)
        titles = [f"Story {number}" for number in range(2 * size)]
        site.publish(*titles, pictured(site))
        client.data(f"/api/feeds/{ids['feed_id']}/refresh", "POST")
        self.article_ids = [article["id"] for article in client.articles(feed_id=ids["feed_id"])]
        kept = [key for key in self.article_ids if key != ids["article_id"]]
        for key in (ids["article_id"], *kept[::2]):
            labels = ["Narrow", *(f"Label {number}" for number in range(size))]
            client.data(f"/api/articles/{key}", "PATCH", {"labels": labels, "is_favorite": True})
        server.run(server.features.icons.fetch_due())

    def _add_one_of_each(self, server, site, number):
        client, name = self.client, f"Number {number}"
        # Each its own icon, and the same for no two accounts.
        site[f"/{number}.png"] = Reply(PNG + site.url(f"/{number}").encode())
        icon = f"<image><url>{site.url(f'/{number}.png')}</url></image>"
        site[f"/{number}"] = rss(f"First of {number}", f"Second of {number}", title=name, extra=icon)
        feed = client.subscribe(site.url(f"/{number}"), category_id=client.category(name)["id"])
        second, first = (article["id"] for article in client.articles(feed_id=feed["id"]))
        client.data(f"/api/articles/{second}", "PATCH", {"is_saved": True, "labels": [f"Label {number}"]})
        client.data(f"/api/articles/{first}", "PATCH", {"is_read": True})
        for key in (second, self.ids["article_id"]):
            client.data(f"/api/articles/{key}/highlights", "POST", {"quote": "about", "note": name})
        (label,) = [label for label in client.data("/api/labels") if label["name"] == f"Label {number}"]
        client.data(f"/api/labels/{label['id']}/share", "PUT", {})
        client.data(f"/api/notifications/feeds/{feed['id']}", "PUT")
        scope = {"kind": "feed", "id": feed["id"]}
        for path, body in {
            "rules": {"name": name, "scope": scope, "actions": {"favorite": True}},
            "searches": {"q": name},
            "keys": {"kind": "api-token", "name": name},
        }.items():
            client.data(f"/api/{path}", "POST", body)
        if number % 2 == 0:  # An account may have 20.
            client.data("/api/notifications/destinations", "POST", self._hook | {"name": name})
        new_address(client, name)
        receive(server, client, letter(name, sender=f"{name} <sender{number}@example.com>"))
