"""What a link shows, when that is not simply its feed's item.

A snapshot never changes, and is found again by its content. So users can share one without
anything that one of them says reaching another.
"""

from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import bindparam, select, update

from leafpost.features.library.articles import IS_UNLINKED, discard_unlinked, insert_articles
from leafpost.features.library.loading import OWN_LINKS
from leafpost.formats.articles import PreparedArticle
from leafpost.formats.bodies import unpack_body
from leafpost.formats.feeds.model import Enclosure, Item
from leafpost.formats.pages.prepare import Draft, prepare_snapshot
from leafpost.infra.db import Connection, Database, Row, among, bound
from leafpost.infra.rota import next_stretch
from leafpost.schema.library import articles, bodies, links

_SWEPT_AT_ONCE = 100

_IS_SNAPSHOT = articles.c.feed_id.is_(None)
_KNOWN = (
    select(articles.c.guid_key, articles.c.id)
    .where(_IS_SNAPSHOT, among(articles.c.guid_key, "keys"))
    .with_for_update(read=True, key_share=True)
)
_SHOW = update(links).where(links.c.id == bindparam("link_id")).values(bound("shown_id", "updated_at"))
_ORIGIN = articles.alias("origin")
_TEASER = select(_ORIGIN.c.summary).where(_ORIGIN.c.id == links.c.article_id, _ORIGIN.c.feed_id.is_not(None))
_SHOWN = (
    select(links.c.id.label("link_id"), *links.c["article_id", "has_own_title"], articles, bodies.c.packed)
    .add_columns(_TEASER.scalar_subquery().label("teaser"))
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .join(bodies)
    .where(OWN_LINKS)
)
_FOLLOWING_THEIR_FEED = _SHOWN.where(~_IS_SNAPSHOT)
# As one true-or-false value, the condition cannot lure the planner away from the stretch of ids.
_UNUSED = select(articles.c.id).where(_IS_SNAPSHOT.is_(True), IS_UNLINKED)


def store_snapshots(connection: Connection, prepared: Sequence[PreparedArticle]) -> list[int]:
    by_key = {article.keys.guid: article for article in prepared}
    ids = dict(connection.all(_KNOWN, keys=list(by_key)))
    new = [key for key in by_key if key not in ids]
    ids.update(zip(new, insert_articles(connection, None, [by_key[key] for key in new]), strict=True))
    return [ids[article.keys.guid] for article in prepared]


def show(connection: Connection, by_link: Mapping[int, PreparedArticle], now: int) -> None:
    ids = store_snapshots(connection, list(by_link.values()))
    rows = [
        {"link_id": link, "shown_id": key, "updated_at": now} for link, key in zip(by_link, ids, strict=True)
    ]
    connection.run_each(_SHOW, rows)


def pin(connection: Connection, user_id: int, link_ids: list[int], now: int) -> None:
    """Keep the text as it is now, whatever the publisher edits."""
    if rows := connection.all(_FOLLOWING_THEIR_FEED, user_id=user_id, ids=link_ids):
        show(connection, {row.link_id: prepare_snapshot(draft_of(row)) for row in rows}, now)


def shown_row(connection: Connection, user_id: int, link_id: int) -> Row | None:
    """The shown article's columns, with `link_id`, `article_id`, `has_own_title`, `packed` and `teaser`."""
    return connection.first(_SHOWN, user_id=user_id, ids=[link_id])


def draft_of(row: Row) -> Draft:
    item = Item(
        url=row.url,
        title=row.title,
        author=row.author,
        published_at=row.published_at,
        tags=msgspec.json.decode(row.tags, type=tuple[str, ...]),
        content=unpack_body(row.packed),
        summary=row.summary,
        image_url=row.image_url,
        enclosures=msgspec.json.decode(row.enclosures, type=tuple[Enclosure, ...]),
        language=row.language,
    )
    return Draft(item, row.kind, bool(row.is_page), row.teaser or "")


async def remove_unused_snapshots(db: Database) -> None:
    query = _UNUSED.where(await next_stretch(db, "sweeping snapshots", articles))
    await remove_snapshots_if_unused(db, await db.scan(lambda connection: connection.scalars(query)))


async def remove_snapshots_if_unused(db: Database, ids: list[int]) -> None:
    for start in range(0, len(ids), _SWEPT_AT_ONCE):
        await db.write_bulk(_remove, ids[start : start + _SWEPT_AT_ONCE])


def _remove(connection: Connection, ids: list[int]) -> None:
    discard_unlinked(connection, ids, leave_tombstones=False)
