"""Noting what is to be fetched for a link, in the transaction that calls for it."""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import bindparam, select

from leafpost.features.saving.pages import forget_pages
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Connection, Row, among, bound, upsert
from leafpost.schema.library import articles, links
from leafpost.schema.saving import page_fetches

Task = Literal["page", "fresh-page", "images"]
"""A page may come from those fetched within a day; a fresh page may not. Both are followed by the images."""

# More would hammer a site for a backlog that nobody reads through.
NEWEST_WITH_FULL_TEXT = 100

_ADDRESSES = (
    select(links.c.id, articles.c.url)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"), articles.c.url.is_not(None))
)
_QUEUE = upsert(
    lambda insert: (
        insert(page_fetches)
        .values(bound("id", "host", "task", "is_asked", "due_at"))
        .on_conflict_do_update(
            index_elements=["id"],
            set_={
                "round": page_fetches.c.round + 1,
                "attempts": 0,
                "error": None,
                **bound("task", "is_asked", "due_at"),
            },
        )
    )
)
_NEWEST_OF_SUBSCRIPTION = (
    select(links.c.id)
    .where(links.c.subscription_id == bindparam("subscription_id"), ~links.c.is_hidden)
    .where(links.c.saved_at.is_(None), links.c.highlight_count == 0)
    .order_by(links.c.sort_at.desc())
    .limit(NEWEST_WITH_FULL_TEXT)
)


def enqueue(
    connection: Connection, link_ids: Sequence[int], task: Task, now: int, *, is_asked: bool = True
) -> None:
    """`is_asked`: the user is waiting for the page, and is told how it went."""
    if link_ids:
        values = {"task": task, "is_asked": is_asked and task != "images", "due_at": now}
        rows = connection.all(_ADDRESSES, ids=link_ids)
        connection.run_each(
            _QUEUE, [{"id": row.id, "host": origin_of(row.url).partition("//")[2], **values} for row in rows]
        )


def queue_full_text(
    connection: Connection, subscriber: Row, link_ids: list[int] | None, is_edit: bool, now: int
) -> None:
    """The step that joins delivery. With no ids, it is for what the subscription already has."""
    wanted = subscriber.full_text == "always" or (
        subscriber.full_text == "auto" and (subscriber.has_stubs or subscriber.selector)
    )
    if wanted:
        if link_ids is None:
            link_ids = connection.scalars(_NEWEST_OF_SUBSCRIPTION, subscription_id=subscriber.id)
        if is_edit:
            forget_pages(connection, [row.url for row in connection.all(_ADDRESSES, ids=link_ids)])
        enqueue(connection, link_ids[-NEWEST_WITH_FULL_TEXT:], "page", now, is_asked=False)
