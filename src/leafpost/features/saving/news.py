"""Telling other features of a page that someone has saved, once its text is there or cannot be had."""

from collections.abc import Callable

from sqlalchemy import bindparam, select, update

from leafpost.infra.db import Connection, among, bound, lock_users
from leafpost.schema.library import links
from leafpost.schema.saving import page_fetches

SavedStep = Callable[[Connection, int, int, int], None]
"""Joins the transaction. It gets the user, the link and the time."""

_OWE = update(page_fetches).where(among(page_fetches.c.id, "ids")).values(bound("news"))
_OWED = (
    select(page_fetches.c.news)
    .join_from(page_fetches, links)
    .where(page_fetches.c.id == bindparam("link_id"), links.c.saved_at.is_not(None))
)


def owe_news(connection: Connection, link_ids: list[int]) -> None:
    """Of links that are in the queue."""
    connection.run(_OWE, ids=link_ids, news="save")


def tell_news(
    connection: Connection, step: SavedStep, user_id: int, link_id: int, now: int, *, has_page: bool
) -> None:
    """A page that could not be fetched is told of once more, should its text come after all."""
    lock_users(connection, (user_id,))
    owed = connection.scalar(_OWED, link_id=link_id)
    if owed == "save" or (owed == "text" and has_page):
        connection.run(_OWE, ids=[link_id], news=None if has_page else "text")
        step(connection, user_id, link_id, now)
