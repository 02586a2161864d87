"""Links that come from another server, with their marks and dates.

A restored item is its user's own copy: it belongs to no feed, so nobody else sees it. It keeps the
keys of the feed's item, by which delivery knows not to bring that again.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import bindparam, insert, select, union, update

from leafpost.features.library.articles import insert_articles
from leafpost.features.library.counters import Tally
from leafpost.features.library.labelling import note_reading
from leafpost.features.library.likeness import LIKENESS, Likeness, held_signs, sought_signs
from leafpost.features.library.pages import hidden_subscription, links_by_url
from leafpost.features.library.snapshots import show, store_snapshots
from leafpost.formats.articles import PreparedArticle
from leafpost.infra.db import Connection, DrivenJoin, Row, among, bound, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import VISIBLE, articles, links

_MARKS = ("is_read", "is_favorite", "saved_at", "archived_at", "position", "position_anchor", "has_own_title")
_ANY_ID = 2**62

_OWN = (
    select(*LIKENESS, links.c.id.label("link_id"), links.c.subscription_id)
    .select_from(DrivenJoin(articles, links, links.c.article_id == articles.c.id))
    .where(links.c.user_id == bindparam("user_id"), VISIBLE)
)
_ALIKE = union(
    _OWN.where(among(articles.c.url_key, "urls")),
    _OWN.where(articles.c.feed_id.is_(None), among(articles.c.guid_key, "guids")),
    _OWN.where(among(articles.c.feed_id, "feed_ids"), among(articles.c.guid_key, "guids")),
)
_SUBSCRIPTIONS = select(*subscriptions.c["id", "feed_id", "category_id", "removed_at"]).where(
    among(subscriptions.c.id, "ids"), subscriptions.c.user_id == bindparam("user_id")
)
_STATES = (
    select(*links.c["id", "subscription_id", "highlight_count", *_MARKS], articles.c.is_page)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"))
)
_INSERT = (
    insert(links)
    .values(bound("user_id", "subscription_id", "category_id", "article_id", "shown_id", *_MARKS))
    .values(bound("sort_at", "created_at", "updated_at"))
    .returning(links.c.id)
)
_MARK = update(links).where(links.c.id == bindparam("link_id")).values(bound(*_MARKS, "updated_at"))


class RestoredLink(Struct):
    subscription_id: int | None
    """One of the user's own, or None for a page that was saved by hand."""
    origin: PreparedArticle
    """The feed's item from `prepare_article`, or the page from `prepare_snapshot`."""
    sort_at: int
    created_at: int
    shown: PreparedArticle | None = None
    """A snapshot, if the link shows another text than its origin's."""
    is_read: bool = False
    is_favorite: bool = False
    saved_at: int | None = None
    archived_at: int | None = None
    position: float = 0
    position_anchor: int = 0
    has_own_title: bool = False


class Restored(NamedTuple):
    link_id: int
    is_new: bool


def restore_links(
    connection: Connection, user_id: int, given: Sequence[RestoredLink], now: int, *, had_up_to: int = _ANY_ID
) -> list[Restored]:
    """A link that the user has gains the marks that it lacks, and loses none.

    Links with an id past `had_up_to` came from the same source, which knew them to be other items.
    """
    lock_users(connection, (user_id,))
    has_pages = any(link.subscription_id is None for link in given)
    hidden = hidden_subscription(connection, user_id, now) if has_pages else None
    places = [link.subscription_id or hidden for link in given]
    homes = {row.id: row for row in connection.all(_SUBSCRIPTIONS, user_id=user_id, ids=list(set(places)))}
    placed = [(link, homes[place]) for link, place in zip(given, places, strict=True)]
    had = _already_had(connection, user_id, placed, had_up_to)
    _merge(connection, {key: link for link, key in zip(given, had, strict=True) if key}, now)
    missing = [pair for pair, key in zip(placed, had, strict=True) if not key]
    new = iter(_insert(connection, user_id, missing, now))
    return [Restored(key or next(new), not key) for key in had]


def _already_had(
    connection: Connection, user_id: int, placed: list[tuple[RestoredLink, Row]], up_to: int
) -> list[int | None]:
    keys = [link.origin.keys for link, _ in placed]
    rows = connection.all(
        _ALIKE,
        user_id=user_id,
        urls=[each.url for each in keys],
        guids=[each.guid for each in keys if each.guid is not None],
        feed_ids=list({home.feed_id for _, home in placed if home.feed_id}),
    )
    by_sign: dict[tuple[int, Hashable], list[int]] = {}
    for row in sorted(rows, key=lambda row: row.link_id):
        for sign in [*held_signs(row), row.url_key] if row.link_id <= up_to else ():
            by_sign.setdefault((row.subscription_id, sign), []).append(row.link_id)
    pages = links_by_url(
        connection, user_id, [link.origin.keys.url for link, home in placed if not home.feed_id]
    )
    claimed: set[int] = set()

    def claim(link: RestoredLink, home: Row) -> int | None:
        url_key = link.origin.keys.url
        signs = sought_signs(Likeness.of_restored(link.origin.keys)) if home.feed_id else [url_key]
        candidates = [key for sign in signs for key in by_sign.get((home.id, sign), ())]
        if not home.feed_id and url_key in pages:
            candidates.append(pages[url_key])
        found = next((key for key in candidates if key <= up_to and key not in claimed), None)
        claimed.update([found] if found else [])
        return found

    return [claim(*pair) for pair in placed]


def _merge(connection: Connection, by_link: dict[int, RestoredLink], now: int) -> None:
    tally, changes, texts = Tally(), [], {}
    for row in connection.all(_STATES, ids=list(by_link)):
        link = by_link[row.id]
        text = link.shown or link.origin
        takes_text = not (row.is_page or row.highlight_count or row.has_own_title) and (
            text.is_page or link.has_own_title
        )
        if takes_text and (link.shown or not link.subscription_id):
            texts[row.id] = text
        old = _marks(row)
        new = {name: old[name] or value for name, value in _marks(link).items()}
        new["has_own_title"] = link.has_own_title if row.id in texts else old["has_own_title"]
        if new != old:
            tally.remove(row.subscription_id, row.is_read, row.is_favorite)
            tally.add(row.subscription_id, new["is_read"], new["is_favorite"])
            changes.append({"link_id": row.id, "updated_at": now, **new})
    connection.run_each(_MARK, changes)
    note_reading(connection, [change["link_id"] for change in changes if change["is_read"]], True)
    tally.store(connection)
    if texts:
        show(connection, texts, now)


def _insert(
    connection: Connection, user_id: int, placed: list[tuple[RestoredLink, Row]], now: int
) -> list[int]:
    items = iter(insert_articles(connection, None, [link.origin for link, home in placed if home.feed_id]))
    pages = iter(store_snapshots(connection, [link.origin for link, home in placed if not home.feed_id]))
    shown = iter(store_snapshots(connection, [link.shown for link, _ in placed if link.shown]))
    tally, rows = Tally(), []
    for link, home in placed:
        article_id = next(items if home.feed_id else pages)
        tally.add(home.id, link.is_read, link.is_favorite)
        tally.note_arrival(home.id, min(link.created_at, now))
        rows.append(
            {
                "user_id": user_id,
                "subscription_id": home.id,
                "category_id": home.category_id if home.removed_at is None else None,
                "article_id": article_id,
                "shown_id": next(shown) if link.shown else article_id,
                "sort_at": min(link.sort_at, now),
                "created_at": min(link.created_at, now),
                "updated_at": now,
                **_marks(link),
            }
        )
    tally.store(connection)
    return connection.insert_each(_INSERT, rows)


def _marks(of: Row | RestoredLink) -> dict[str, Any]:
    marks = {name: getattr(of, name) for name in _MARKS}
    return marks | {name: bool(marks[name]) for name in ("is_read", "is_favorite", "has_own_title")}
