"""When a subscription's feed changes, it keeps its articles and gets none of them twice."""

from sqlalchemy import bindparam, select, update

from leafpost.features.library.counters import Tally
from leafpost.features.library.delivery import is_same_item
from leafpost.features.library.purging import delete_links
from leafpost.features.library.selection import IS_KEPT
from leafpost.infra.db import Connection, Row, among, bound, lock_users
from leafpost.schema.library import articles, links

_KEYS = articles.c["id", "feed_id", "guid_key", "url_key", "title_key", "text_key", "published_at"]
_ARTICLES = select(*_KEYS).where(among(articles.c.id, "ids"))
_OF_SUBSCRIPTION = (
    select(
        *_KEYS,
        links.c.id.label("link_id"),
        *links.c["is_read", "is_favorite", "is_hidden"],
        IS_KEPT.label("is_kept"),
    )
    .join_from(links, articles)
    .where(links.c.subscription_id == bindparam("of"))
)
_MOVE = update(links).where(links.c.subscription_id == bindparam("of")).values(bound("subscription_id"))


class _Holdings:
    def __init__(self, connection: Connection, subscription_id: int) -> None:
        self.rows = connection.all(_OF_SUBSCRIPTION, of=subscription_id)
        self._by_url: dict[int, list[Row]] = {}
        for row in self.rows:
            self._by_url.setdefault(row.url_key, []).append(row)
        # Two feeds may well use the same guids for different things, so the title must agree too.
        self._by_guid = {(row.guid_key, row.title_key): row for row in self.rows if row.guid_key is not None}

    def same_as(self, article: Row) -> Row | None:
        by_url = (row for row in self._by_url.get(article.url_key, ()) if is_same_item(article, row))
        return self._by_guid.get((article.guid_key, article.title_key)) or next(by_url, None)


def not_yet_had(connection: Connection, subscription_id: int, article_ids: list[int]) -> list[int]:
    holdings = _Holdings(connection, subscription_id)
    return [
        article.id for article in connection.all(_ARTICLES, ids=article_ids) if not holdings.same_as(article)
    ]


def absorb(connection: Connection, user_id: int, source_id: int, target_id: int) -> None:
    """Move one subscription's links to another. Of an item that both have, a copy that holds nothing goes."""
    lock_users(connection, (user_id,))
    target, tally, spare = _Holdings(connection, target_id), Tally(), set()
    for row in connection.all(_OF_SUBSCRIPTION, of=source_id):
        if not row.is_hidden:
            tally.remove(source_id, row.is_read, row.is_favorite)
            tally.add(target_id, row.is_read, row.is_favorite)
        if other := target.same_as(row):
            copies = sorted(
                (row, other), key=lambda copy: (not copy.is_hidden, copy.is_kept, not copy.is_read)
            )
            if not copies[0].is_kept:
                spare.add(copies[0].link_id)
    connection.run(_MOVE, of=source_id, subscription_id=target_id)
    tally.store(connection)
    delete_links(connection, user_id, list(spare))
