"""The shared articles and their bodies. Only the holder of a feed's lease writes its articles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, delete, exists, insert, select, union, update

from leafpost.features.search.index import add_to_index, remove_from_index
from leafpost.formats.articles import Keys, PreparedArticle
from leafpost.infra.db import Connection, among, bound, upsert
from leafpost.schema.library import articles, bodies, links

KEY_COLUMNS = ("guid_key", "link_key", "title_key", "text_key", "published_at", "url_key")
_EMPTIED = {
    "body_id": None,
    "guid": None,
    "url": None,
    "title": "",
    "author": None,
    "language": None,
    "image_url": None,
    "tags": "[]",
    "enclosures": "[]",
    "summary": "",
    "reading_minutes": 0,
    "kind": "article",
    "is_page": False,
}
_THESE = among(articles.c.id, "ids")
_IS_LIVE = articles.c.body_id.is_not(None)
IS_UNLINKED = ~exists().where(links.c.article_id == articles.c.id) & ~exists().where(
    links.c.shown_id == articles.c.id
)

_KEYS = select(articles.c.id, *articles.c[KEY_COLUMNS])
_OF_FEED = _KEYS.where(articles.c.feed_id == bindparam("feed_id"))
_LOOKALIKES = union(
    _OF_FEED.where(among(articles.c.guid_key, "guids")), _OF_FEED.where(among(articles.c.url_key, "urls"))
)
_INSERT = insert(articles).values(bound("feed_id", *KEY_COLUMNS, *_EMPTIED)).returning(articles.c.id)
_UPDATE = (
    update(articles).where(articles.c.id == bindparam("article_id")).values(bound(*KEY_COLUMNS, *_EMPTIED))
)
_BEFORE = select(*articles.c["id", "body_id", "title_key", "text_key"]).where(_THESE, _IS_LIVE)
_UNLINKED = select(articles.c.id, articles.c.body_id).where(_THESE, IS_UNLINKED).with_for_update(of=articles)
_BURY = update(articles).where(_THESE).values(_EMPTIED)
_DELETE = delete(articles).where(_THESE)

# The update changes nothing. It is there to get the id of a known body, and to keep it from being swept.
_STORE_BODY = upsert(
    lambda insert: (
        insert(bodies)
        .values(bound("hash", "packed"))
        .on_conflict_do_update(index_elements=["hash"], set_=bound("hash"))
        .returning(bodies.c.id)
    )
)
_DELETE_UNUSED_BODIES = delete(bodies).where(
    among(bodies.c.id, "ids"), ~exists().where(articles.c.body_id == bodies.c.id)
)


def lookalikes(connection: Connection, feed_id: int, items: Iterable[Keys]) -> dict[int, Keys]:
    """The feed's articles and tombstones that any of these items could be."""
    guids, urls = [], []
    for keys in items:
        urls.append(keys.url)
        if keys.guid is not None:
            guids.append(keys.guid)
    return {
        row[0]: Keys(*row[1:]) for row in connection.all(_LOOKALIKES, feed_id=feed_id, guids=guids, urls=urls)
    }


def insert_articles(connection: Connection, feed_id: int | None, new: Sequence[PreparedArticle]) -> list[int]:
    body_ids = _store_bodies(connection, new)
    ids = connection.insert_each(
        _INSERT, [_columns(article, body_ids) | {"feed_id": feed_id} for article in new]
    )
    add_to_index(connection, {key: article.words for key, article in zip(ids, new, strict=True)})
    return ids


def update_articles(connection: Connection, edited: Mapping[int, PreparedArticle]) -> list[int]:
    """Returns those whose title or text changed.

    A tombstone is filled again, for later subscribers. Those who purged it are not offered it anew.
    """
    if not edited:
        return []
    before = connection.all(_BEFORE, ids=list(edited))
    old_bodies = {row.id: row.body_id for row in before}
    body_ids = _store_bodies(connection, edited.values())
    connection.run_each(
        _UPDATE, [_columns(article, body_ids) | {"article_id": key} for key, article in edited.items()]
    )
    remove_from_index(connection, list(old_bodies))
    add_to_index(connection, {key: article.words for key, article in edited.items()})
    connection.run(_DELETE_UNUSED_BODIES, ids=list(old_bodies.values()))
    return [
        row.id
        for row in before
        if (row.title_key, row.text_key) != (edited[row.id].keys.title, edited[row.id].keys.text)
    ]


def discard_unlinked(connection: Connection, ids: list[int], *, leave_tombstones: bool) -> None:
    """Remove those of the articles that nobody has."""
    rows = connection.all(_UNLINKED, ids=ids)
    connection.run(_BURY if leave_tombstones else _DELETE, ids=[row.id for row in rows])
    remove_from_index(connection, [row.id for row in rows if row.body_id])
    connection.run(_DELETE_UNUSED_BODIES, ids=[row.body_id for row in rows if row.body_id])


def _store_bodies(connection: Connection, prepared: Iterable[PreparedArticle]) -> dict[bytes, int]:
    # In one order for everyone, or two feeds that carry the same stories would deadlock.
    packed = dict(sorted((article.body_hash, article.body) for article in prepared))
    ids = connection.run_each(
        _STORE_BODY, [{"hash": digest, "packed": body} for digest, body in packed.items()]
    )
    return dict(zip(packed, ids, strict=True))


def _columns(article: PreparedArticle, body_ids: Mapping[bytes, int]) -> dict[str, Any]:
    keys = article.keys
    return {
        "guid_key": keys.guid,
        "link_key": keys.link,
        "title_key": keys.title,
        "text_key": keys.text,
        "published_at": keys.published_at,
        "url_key": keys.url,
        "body_id": body_ids[article.body_hash],
        "guid": article.guid,
        "url": article.url,
        "title": article.title,
        "author": article.author,
        "language": article.language,
        "image_url": article.image_url,
        "tags": article.tags_json,
        "enclosures": article.enclosures_json,
        "summary": article.summary,
        "reading_minutes": article.reading_minutes,
        "kind": article.kind,
        "is_page": article.is_page,
    }
