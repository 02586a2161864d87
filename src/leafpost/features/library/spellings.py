"""The exact addresses under which an app saved a page, and by which it will ask for it again."""

from sqlalchemy import bindparam, delete, insert, select

from leafpost.domain.limits import URL_CHARACTERS
from leafpost.formats.urls import feed_address, split_credentials
from leafpost.infra.db import Connection, among, bound
from leafpost.schema.library import link_spellings, links

_FORGET = delete(link_spellings).where(
    link_spellings.c.link_id == bindparam("link_id"), link_spellings.c.url == bindparam("url")
)
_INSERT = insert(link_spellings).values(bound("link_id", "url"))
_OF_LINKS = (
    select(*link_spellings.c["link_id", "url"])
    .join_from(link_spellings, links)
    .where(among(link_spellings.c.link_id, "ids"), links.c.user_id + 0 == bindparam("user_id"))
    .order_by(link_spellings.c.id)
)


def remember_spelling(connection: Connection, link_id: int, typed: str) -> None:
    """`typed` is a valid address. One that holds a password is not kept."""
    has_password = split_credentials(feed_address(typed))[1] is not None
    if not has_password and "\0" not in typed and len(typed) <= 2 * URL_CHARACTERS:
        connection.run(_FORGET, link_id=link_id, url=typed)
        connection.run(_INSERT, link_id=link_id, url=typed)


def spellings_of(connection: Connection, user_id: int, ids: list[int]) -> list[tuple[int, str]]:
    """Link ids with addresses, the latest last."""
    return [(row.link_id, row.url) for row in connection.all(_OF_LINKS, user_id=user_id, ids=ids)]
