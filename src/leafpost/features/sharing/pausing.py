"""An import must publish nothing that its user has not seen, so it pauses the shares that it adds to."""

from collections.abc import Iterable

from sqlalchemy import select, update

from leafpost.infra.db import Connection, among
from leafpost.schema.library import link_labels
from leafpost.schema.sharing import shares

_PAUSE = (
    update(shares)
    .where(shares.c.label_id.in_(select(link_labels.c.label_id).where(among(link_labels.c.link_id, "ids"))))
    .values(is_paused=True)
)


def pause_shares_with(connection: Connection, link_ids: Iterable[int]) -> None:
    if ids := list(link_ids):
        connection.run(_PAUSE, ids=ids)
