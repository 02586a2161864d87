"""Events that tell what articles and labels are now. Call these once the change is written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import bindparam, select

from leafpost.domain.events import (
    ArticleMarks,
    ArticlePlaces,
    ArticlesChanged,
    ArticleUpdated,
    LabelsChanged,
    LabelState,
    MarkedArticle,
)
from leafpost.domain.protocols import Publisher
from leafpost.features.library.labelling import SHARE_STATUS
from leafpost.features.library.loading import OWN_LINKS, load_articles
from leafpost.features.library.marks import marks_of
from leafpost.formats.urls import with_hosts_only
from leafpost.infra.db import Connection, Row, Statement, among, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import labels, link_labels, links
from leafpost.schema.sharing import shares

# So that an event stays well below a bus's limit on a message.
_ARTICLES_AT_ONCE, _OTHERS_AT_ONCE = 1_000, 100

_ARTICLES = (
    select(
        *links.c["id", "subscription_id", "category_id", "is_labelled"],
        *links.c["is_read", "is_favorite", "saved_at", "archived_at"],
        subscriptions.c.feed_id,
    )
    .join_from(links, subscriptions)
    .where(OWN_LINKS)
)
_LABELS_ON = (
    select(*link_labels.c["link_id", "label_id"])
    .where(among(link_labels.c.link_id, "ids"))
    .order_by(*link_labels.c["link_id", "label_id"])
)
_LABELS = (
    select(*labels.c["id", "name", "color", "description", "position"], SHARE_STATUS)
    .outerjoin_from(labels, shares)
    .where(among(labels.c.id, "ids"), labels.c.user_id + 0 == bindparam("user_id"))
)


def states_of(
    connection: Connection, query: Statement, user_id: int, ids: Iterable[int], at_once: int = _OTHERS_AT_ONCE
) -> Iterator[tuple[list[Row], list[int]]]:
    """An event's worth at a time: the rows that the query finds, and the ids that it does not."""
    # Before reading, so that a later event never holds an earlier state.
    lock_users(connection, (user_id,))
    in_order = sorted(set(ids))
    for start in range(0, len(in_order), at_once):
        some = in_order[start : start + at_once]
        rows = connection.all(query, user_id=user_id, ids=some)
        yield rows, sorted(set(some) - {row.id for row in rows})


def announce_articles(connection: Connection, publisher: Publisher, user_id: int, ids: Iterable[int]) -> None:
    for rows, deleted in states_of(connection, _ARTICLES, user_id, ids, _ARTICLES_AT_ONCE):
        marks = _by_marks(MarkedArticle(row.id, *marks_of(row)) for row in rows)
        publisher.publish(connection, user_id, ArticlesChanged(marks, _by_place(connection, rows), deleted))


def announce_marks(
    connection: Connection, publisher: Publisher, user_id: int, changed: list[ArticleMarks]
) -> None:
    """For a chunk of a job that changes nothing else. It reads nothing."""
    if changed:
        publisher.publish(connection, user_id, ArticlesChanged(changed))


def announce_article(connection: Connection, publisher: Publisher, user_id: int, link_id: int) -> None:
    lock_users(connection, (user_id,))
    for article in load_articles(connection, user_id, [link_id]):
        (row,) = connection.all(_ARTICLES, user_id=user_id, ids=[link_id])
        (place,) = _by_place(connection, [row])
        event = ArticleUpdated(
            link_id,
            *marks_of(row),
            place.feed_id,
            place.category_id,
            place.label_ids,
            with_hosts_only(article.title),
            article.page_status,
            article.highlight_count,
        )
        publisher.publish(connection, user_id, event)


def announce_labels(connection: Connection, publisher: Publisher, user_id: int, ids: Iterable[int]) -> None:
    for rows, deleted in states_of(connection, _LABELS, user_id, ids):
        publisher.publish(connection, user_id, LabelsChanged([LabelState(*row) for row in rows], deleted))


def announce_imported(connection: Connection, publisher: Publisher, user_id: int, ids: list[int]) -> None:
    """With their labels, which an import may have made, or whose shares it may have paused."""
    announce_labels(connection, publisher, user_id, labels_on(connection, ids))
    announce_articles(connection, publisher, user_id, ids)


def labels_on(connection: Connection, link_ids: list[int]) -> set[int]:
    return {row.label_id for row in connection.all(_LABELS_ON, ids=link_ids)}


def _by_marks(articles: Iterable[MarkedArticle]) -> list[ArticleMarks]:
    groups: defaultdict[tuple[bool, ...], list[int]] = defaultdict(list)
    for article in articles:
        groups[article.is_read, article.is_favorite, article.is_saved, article.is_archived].append(article.id)
    return [ArticleMarks(ids, *marks) for marks, ids in groups.items()]


def _by_place(connection: Connection, rows: list[Row]) -> list[ArticlePlaces]:
    label_ids: defaultdict[int, list[int]] = defaultdict(list)
    if labelled := [row.id for row in rows if row.is_labelled]:
        for link_id, label_id in connection.all(_LABELS_ON, ids=labelled):
            label_ids[link_id].append(label_id)
    groups: defaultdict[tuple[int | None, int | None, tuple[int, ...]], list[int]] = defaultdict(list)
    for row in rows:
        feed_id = row.subscription_id if row.feed_id else None
        groups[feed_id, row.category_id, tuple(label_ids.get(row.id, ()))].append(row.id)
    return [ArticlePlaces(ids, *place) for place, ids in groups.items()]
