"""Unread counts as feed readers' apps want them: for labels too, and with the time of the latest arrival."""

from msgspec import Struct
from sqlalchemy import bindparam, func, select

from leafpost.infra.db import Connection
from leafpost.schema.feeds import categories, subscriptions
from leafpost.schema.library import labels, link_labels, links

Unread = tuple[int, int]
"""How many, and when the latest article arrived."""


class UnreadCounts(Struct):
    everything: Unread
    by_feed: dict[int, Unread]
    unfollowed: Unread | None
    by_folder: dict[str, Unread]
    by_label: dict[str, Unread]


_FEEDS = select(
    *subscriptions.c["id", "category_id", "removed_at", "total", "unread", "last_arrival_at"]
).where(subscriptions.c.user_id == bindparam("user_id"))
_FOLDERS = select(*categories.c["id", "name"]).where(categories.c.user_id == bindparam("user_id"))
_IS_ON = link_labels.c.label_id == labels.c.id
_LATEST_LABELLED = select(func.max(link_labels.c.link_id)).where(_IS_ON).correlate(labels).scalar_subquery()
_LABELS = (
    select(
        labels.c.name,
        select(func.count()).where(_IS_ON, ~link_labels.c.is_read).scalar_subquery(),
        select(links.c.created_at).where(links.c.id == _LATEST_LABELLED).scalar_subquery(),
    )
    .where(labels.c.user_id == bindparam("user_id"))
    .order_by(labels.c.position, labels.c.id)
)


def unread_counts(connection: Connection, user_id: int) -> UnreadCounts:
    names = dict(connection.all(_FOLDERS, user_id=user_id))
    in_folder: dict[int | None, list[Unread]] = {key: [] for key in names}
    by_feed, unfollowed = {}, []
    for key, folder_id, left_at, total, unread, arrived_at in connection.all(_FEEDS, user_id=user_id):
        if left_at is None:
            by_feed[key] = count = unread, arrived_at if total else 0
            if folder_id in in_folder:
                in_folder[folder_id].append(count)
        elif total:
            unfollowed.append((unread, arrived_at))
    return UnreadCounts(
        _together([*by_feed.values(), *unfollowed]),
        by_feed,
        _together(unfollowed) if unfollowed else None,
        {names[key]: _together(counts) for key, counts in in_folder.items()},
        {name: (unread, at or 0) for name, unread, at in connection.all(_LABELS, user_id=user_id)},
    )


def _together(counts: list[Unread]) -> Unread:
    unread, times = zip((0, 0), *counts, strict=True)
    return sum(unread), max(times)
