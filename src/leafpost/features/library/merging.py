"""When a subscription's feed changes, it keeps its articles and gets none of them twice."""

from collections.abc import Callable, Sequence

from sqlalchemy import bindparam, select, update

from leafpost.features.library.counters import Tally
from leafpost.features.library.likeness import LIKENESS, item_signs
from leafpost.features.library.purging import delete_links
from leafpost.features.library.selection import IS_KEPT
from leafpost.infra.db import Connection, among, bound, lock_users
from leafpost.schema.library import articles, links

_ARTICLES = select(*LIKENESS).where(among(articles.c.id, "ids"))
_OF_SUBSCRIPTION = (
    select(
        *LIKENESS,
        links.c.id.label("link_id"),
        *links.c["is_read", "is_favorite", "is_hidden", "created_at"],
        IS_KEPT.label("is_kept"),
    )
    .join_from(links, articles, articles.c.id == links.c.article_id)
    .where(links.c.subscription_id == bindparam("of"))
)
_MOVE = update(links).where(links.c.subscription_id == bindparam("of")).values(bound("subscription_id"))

MergeStep = Callable[[Connection, int, int, int], None]
"""Joins a merge of labels or subscriptions. It gets the user, the id that goes and the id that stays."""


def already_had(
    connection: Connection, subscription_id: int, article_ids: list[int], once_had: Sequence[int]
) -> set[int]:
    """Those of the articles that are the same item as one of the subscription's, or one in `once_had`."""
    had = connection.all(_OF_SUBSCRIPTION, of=subscription_id)
    had += connection.all(_ARTICLES, ids=once_had) if once_had else []
    signs = {sign for row in had for sign in item_signs(row)}
    offered = connection.all(_ARTICLES, ids=article_ids) if signs else []
    return {article.id for article in offered if not signs.isdisjoint(item_signs(article))}


def absorb(connection: Connection, user_id: int, source_id: int, target_id: int) -> set[int]:
    """Move one subscription's links to another. Of an item that both have, a copy that holds nothing goes.

    Returns the links that moved or went.
    """
    lock_users(connection, (user_id,))
    by_sign = {
        sign: row for row in connection.all(_OF_SUBSCRIPTION, of=target_id) for sign in item_signs(row)
    }
    tally, paired, spare = Tally(), set(), set()
    moving = connection.all(_OF_SUBSCRIPTION, of=source_id)
    for row in moving:
        if not row.is_hidden:
            tally.remove(source_id, row.is_read, row.is_favorite)
            tally.add(target_id, row.is_read, row.is_favorite)
            tally.note_arrival(target_id, row.created_at)
        other = next((by_sign[sign] for sign in item_signs(row) if sign in by_sign), None)
        if other and other.link_id not in paired:
            paired.add(other.link_id)
            copies = sorted(
                (row, other), key=lambda copy: (not copy.is_hidden, copy.is_kept, not copy.is_read)
            )
            if not copies[0].is_kept:
                spare.add(copies[0].link_id)
    connection.run(_MOVE, of=source_id, subscription_id=target_id)
    tally.store(connection)
    delete_links(connection, user_id, list(spare))
    return {row.link_id for row in moving} | spare
