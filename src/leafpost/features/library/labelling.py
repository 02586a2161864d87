"""Putting labels on links and taking them off, in the caller's transaction."""

from collections.abc import Iterable

from sqlalchemy import BigInteger, bindparam, case, delete, exists, func, insert, select, update

from leafpost.domain.names import clean_name, folded
from leafpost.infra.db import Connection, among, bound, lock_users, upsert
from leafpost.schema.library import labels, link_labels, links
from leafpost.schema.sharing import shares

DEFAULT_COLOR = "#808080"
SHARE_STATUS = case(
    (shares.c.label_id.is_(None), "private"), (shares.c.is_paused, "paused"), else_="published"
).label("share_status")

_OWN = labels.c.user_id == bindparam("user_id")
_NAMED = select(labels.c.folded_name, labels.c.id).where(_OWN, among(labels.c.folded_name, "names"))
_NEXT_POSITION = select(func.coalesce(func.max(labels.c.position) + 1, 0)).where(_OWN)
_CREATE = (
    insert(labels)
    .values(bound("user_id", "name", "folded_name", "color", "description", "position"))
    .returning(labels.c.id)
)
_NEW = select(
    *links.c["id", "sort_at", "is_read"], *(bindparam(name, type_=BigInteger) for name in ("label", "now"))
).where(links.c.id == bindparam("link"))
_PUT_ON = upsert(
    lambda insert: (
        insert(link_labels)
        .from_select(["link_id", "sort_at", "is_read", "label_id", "labelled_at"], _NEW)
        .on_conflict_do_nothing()
        .returning(link_labels.c.link_id)
    )
)
_OF_LINKS = among(link_labels.c.link_id, "link_ids")
_NOTE_READING = update(link_labels).where(_OF_LINKS).values(bound("is_read"))
_TAKE_OFF = (
    delete(link_labels)
    .where(_OF_LINKS, among(link_labels.c.label_id, "ids"))
    .returning(link_labels.c.link_id)
)
_TAKE_OFF_OTHERS = (
    delete(link_labels)
    .where(_OF_LINKS, ~among(link_labels.c.label_id, "ids"))
    .returning(link_labels.c.link_id)
)
_NOTE = (
    update(links)
    .where(among(links.c.id, "ids"))
    .values(is_labelled=exists().where(link_labels.c.link_id == links.c.id), **bound("updated_at"))
)


def create_label(
    connection: Connection, user_id: int, name: str, color: str = DEFAULT_COLOR, description: str = ""
) -> int:
    lock_users(connection, (user_id,))
    position = connection.scalar(_NEXT_POSITION, user_id=user_id)
    values = {"name": name, "folded_name": folded(name), "color": color, "description": description}
    return int(connection.scalar(_CREATE, user_id=user_id, position=position, **values))


def label_ids(connection: Connection, user_id: int, names: Iterable[str], *, create: bool) -> dict[str, int]:
    """By the names as they were given. Letter case makes no difference."""
    lock_users(connection, (user_id,))
    cleaned = {typed: clean_name(typed, "labels") for typed in names}
    ids = dict(connection.all(_NAMED, user_id=user_id, names=[folded(name) for name in cleaned.values()]))
    for name in cleaned.values() if create else ():
        if folded(name) not in ids:
            ids[folded(name)] = create_label(connection, user_id, name)
    return {typed: ids[folded(name)] for typed, name in cleaned.items() if folded(name) in ids}


def put_on(connection: Connection, pairs: Iterable[tuple[int, int]], now: int) -> set[int]:
    """Takes pairs of link and label id, all one user's. Returns the links that changed."""
    rows = [{"link": link_id, "label": label_id, "now": now} for link_id, label_id in pairs]
    return note_change(connection, connection.run_each(_PUT_ON, rows), now)


def take_off(
    connection: Connection, link_ids: list[int], ids: Iterable[int], now: int, *, all_but: bool = False
) -> set[int]:
    statement = _TAKE_OFF_OTHERS if all_but else _TAKE_OFF
    return note_change(connection, connection.scalars(statement, link_ids=link_ids, ids=list(ids)), now)


def note_reading(connection: Connection, link_ids: list[int], is_read: bool) -> None:
    """Call for labelled links that become read or unread."""
    if link_ids:
        connection.run(_NOTE_READING, link_ids=link_ids, is_read=is_read)


def note_change(connection: Connection, link_ids: Iterable[int], now: int) -> set[int]:
    if changed := set(link_ids):
        connection.run(_NOTE, ids=list(changed), updated_at=now)
    return changed
