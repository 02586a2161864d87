"""Lists, articles, marks and search, as the web app asks for them."""

from bench.harness.calls import exactly, some
from bench.harness.figures import INSTANT
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.events import listening


@row(grows=True)
def pages(run: Run) -> None:
    counts, folder = run.counts(), run.id_of("categories", "Folder 1")
    lists = {
        "all": ({}, counts["all"]),
        **{name: ({"filter": name}, counts[name]) for name in ("unread", "read", "favorites")},
        **{name: ({"filter": name}, counts[name]) for name in ("saved", "archived")},
        "unread, oldest first": ({"filter": "unread", "order": "oldest"}, counts["unread"]),
        "unread, quiet feeds first": ({"filter": "unread", "order": "quiet"}, counts["unread"]),
        "a folder": ({"category_id": folder}, some),
        "a folder's unread": ({"category_id": folder, "filter": "unread"}, some),
        "a folder's favourites": ({"category_id": folder, "filter": "favorites"}, lambda total: total >= 0),
        "no folder": ({"category": "uncategorized"}, lambda total: total >= run.shape.saved),
        "a feed": ({"feed_id": run.feed_ids()[0]}, run.shape.items),
        "a label": ({"label_id": run.id_of("labels", "Topic")}, some),
        "a label's unread": ({"label_id": run.id_of("labels", "Topic"), "filter": "unread"}, some),
    }
    for how, (params, total) in lists.items():
        _by_cursor(run, how, params, total)
    middle = {"page": counts["all"] // 50}
    run.api("GET /api/articles", {"data": exactly(25)}, how="the middle page by number", params=middle)
    _by_cursor(run, "from the middle", {}, counts["all"], middle)


def _by_cursor(run: Run, how: str, params: dict, total, start: dict | None = None) -> None:
    """Page after page, as when scrolling, and from the top again at the end."""
    place = {}

    def follow(page: dict) -> bool:
        paging = page["pagination"]
        place.clear()
        if paging["next_cursor"]:
            place.update(cursor=paging["next_cursor"], max_id=paging["max_id"])
        return len(page["data"]) == 25 or not place

    if start:
        follow(run.web.get("/api/articles", params=params | start).json())
    first, *_ = run.api(
        "GET /api/articles", follow, how=how, within=INSTANT, is_page=True, params=lambda _: params | place
    )
    found = first["pagination"]["total_items"]
    assert total(found) if callable(total) else found == total, f"{how}: {found} articles"


@row()
def counts(run: Run) -> None:
    least = run.shape.readers_feeds * run.shape.items
    run.api("GET /api/counts", {"all": lambda total: total >= least}, within=INSTANT)


@row()
def articles(run: Run) -> None:
    ids = run.article_ids()
    run.api("GET /api/articles/{}", {"content": some}, each=ids)
    run.api("GET /api/articles/contents", exactly(len(ids)), params={"ids": ",".join(map(str, ids))})
    run.api("GET /api/recommendations", some)


@row()
def marks(run: Run) -> None:
    ids = run.article_ids(filter="unread")
    for mark in ("is_read", "is_favorite", "is_saved"):
        for state in (True, False):
            how, marks = f"{mark} {state}", {mark: state}
            run.api("PATCH /api/articles/{}", marks, each=ids, how=how, within=INSTANT, json=marks)
    position = {"position": 0.5}
    run.api("PUT /api/articles/{}/position", position, each=ids, within=INSTANT, json=position)
    many = list(range(2, 702))
    run.api(
        "PATCH /api/articles",
        {"updated": len(many)},
        how="labelling 700",
        json=lambda n: {"ids": many, "remove_labels" if n % 2 else "add_labels": ["Many"]},
    )

    def listen(_: int) -> bool:
        with listening(run.web) as events:
            return next(events)

    run.each("GET /api/events, until the first event", listen, range(10))


def typed(word: str) -> list[str]:
    return [word[:end] for end in range(2, len(word) + 1)]


@row()
def search(run: Run) -> None:
    words = run.world.prose.vocabulary
    in_folder = {"category_id": run.id_of("categories", "Folder 1"), "filter": "unread"}
    for how, texts, more in (
        ("the commonest words", words[:10], {}),
        ("the commonest words, by relevance", words[:10], {"order": "relevance"}),
        ("the commonest words, in a folder's unread", words[:10], in_folder),
        ("the commonest words, in saved pages", words[:10], {"filter": "saved"}),
        ("phrases of the commonest words", [f'"{words[0]} {word}"' for word in words[:10]], {}),
    ):
        run.api("GET /api/search", {"data": some}, each=texts, how=how, params=_asking(more))
    for how, chosen in (("common words", words[100:108]), ("rare words", words[3_000:3_008])):
        texts = [text for word in chosen for text in typed(word)]
        pages = run.api(
            "GET /api/search", {"pagination": some}, each=texts, how=f"typing {how}", params=_asking({})
        )
        assert any(page["data"] for page in pages)
    texts = [f"{words[1]} {text}" for word in words[200:208] for text in typed(word)]
    run.api(
        "GET /api/search", {"pagination": some}, each=texts, how="typing a second word", params=_asking({})
    )


def _asking(more: dict):
    return lambda text: {"q": text, **more}
