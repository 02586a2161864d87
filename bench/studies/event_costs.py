"""What the commonest changes cost in processor time, and how many bytes of events they store."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select

from leafpost.schema.infra import events
from tests.support.servers import Server
from tests.support.site import Site, item, opml, outline

FEEDS, ITEMS, MARKS = 10, 1_000, 300
_STORED = select(func.coalesce(func.sum(func.length(events.c.payload)), 0).label("size"))


@contextmanager
def measured(server: Server, name: str, count: int) -> Iterator[None]:
    stored, began = server.query(_STORED)[0].size, time.process_time()
    yield
    spent, size = time.process_time() - began, server.query(_STORED)[0].size - stored
    print(f"{name}: {spent / count * 1e6:,.1f} µs and {size / count:.1f} bytes each")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        server = Server(Path(folder))
        client = server.sign_in()
        urls = [
            site.publish(*(item(f"Item {feed} {n}") for n in range(ITEMS)), path=f"/{feed}")
            for feed in range(FEEDS)
        ]
        with measured(server, "an article arrives", FEEDS * ITEMS):
            for url in urls:
                client.subscribe(url)
        with measured(server, "an article is marked", MARKS):
            for key in range(1, MARKS + 1):
                client.data(f"/api/articles/{key}", "PATCH", {"is_favorite": True})
        with measured(server, "an article in mark-all-read or its Undo", 10 * FEEDS * ITEMS):
            for _ in range(5):
                undo_id = client.data("/api/articles/mark-read", "POST", {})["undo_id"]
                client.data(f"/api/articles/mark-read/{undo_id}/undo", "POST")
        for count in (100, 400):
            listed = [outline(site.publish("One", path=f"/{count}/{n}")) for n in range(count)]
            with measured(server, f"a feed in an import of {count}", count):
                client.import_opml(opml(*listed)).raise_for_status()
        server.stop()


if __name__ == "__main__":
    main()
