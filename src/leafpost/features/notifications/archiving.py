"""Destinations in the full export. Their addresses and secrets stay behind, and so do browsers."""

from leafpost.domain.names import clean_name
from leafpost.features.notifications.storing import add_destination, destinations_of
from leafpost.formats.archive.model import ArchivedDestination
from leafpost.infra.db import Connection


def archived_destinations(connection: Connection, user_id: int) -> list[ArchivedDestination]:
    rows = destinations_of(connection, user_id)
    return [ArchivedDestination(row.kind, row.name, row.host) for row in rows if row.kind != "push"]


def restore_destination(
    connection: Connection, user_id: int, archived: ArchivedDestination, now: int
) -> None:
    """It then waits for its address. One that the user already has is left as it is."""
    new = ArchivedDestination(
        archived.kind, clean_name(archived.name), clean_name(archived.host, "host", 300)
    )
    if new not in archived_destinations(connection, user_id):
        add_destination(connection, user_id, new.kind, new.name, now, host=new.host)
