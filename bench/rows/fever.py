"""The Fever API."""

from bench.harness.calls import exactly, some
from bench.harness.figures import INSTANT
from bench.harness.rows import row
from bench.harness.run import Run


def _listing(size: int):
    return lambda ids: ids.count(",") + 1 == size


@row(grows=True)
def pages(run: Run) -> None:
    key, middle = {"api_key": run.apps.fever_key}, run.counts()["all"] // 2
    for how, form in {
        "since an id": {"since_id": middle},
        "before an id": {"max_id": middle},
        "a group": {"group_ids": run.id_of("categories", "Folder 1")},
    }.items():
        run.public(
            "POST /fever/?api&items",
            {"items": exactly(50)},
            how=how,
            within=INSTANT,
            is_page=True,
            data=key | form,
        )


@row()
def reading(run: Run) -> None:
    key, counts = {"api_key": run.apps.fever_key}, run.counts()
    for flag, expected in {
        "groups": some,
        "feeds": lambda feeds: len(feeds) > run.shape.readers_feeds,
        "favicons": some,
        "unread_item_ids": _listing(counts["unread"]),
        "saved_item_ids": _listing(counts["favorites"]),
    }.items():
        run.public(f"POST /fever/?api&{flag}", {flag: expected}, data=key)


@row()
def marks(run: Run) -> None:
    ids, before = run.article_ids(filter="unread")[:10], run.counts()["unread"]
    for state, unread in (("read", before - len(ids)), ("unread", before)):
        forms = [{"api_key": run.apps.fever_key, "mark": "item", "as": state, "id": key} for key in ids]
        run.public(
            "POST /fever/?api",
            {"auth": 1},
            each=forms,
            how=f"marking {state}",
            within=INSTANT,
            data=lambda form: form,
        )
        assert run.counts()["unread"] == unread
