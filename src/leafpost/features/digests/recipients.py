"""A user as the digests see them: profile, settings, and where they stand."""

from datetime import date
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, select, union_all, update

from leafpost.features.accounts.users import DigestFrequency
from leafpost.features.modules.configs import Appearance, Digest, Language
from leafpost.formats.timetable import Claim, Timetable
from leafpost.infra.db import Connection, Row, among, bound, upsert
from leafpost.schema.accounts import users
from leafpost.schema.digests import digest_states
from leafpost.schema.modules import modules


class Recipient(Struct):
    id: int
    email: str | None
    address: str | None
    """The same, folded."""
    frequency: DigestFrequency
    is_banned: bool
    settings: Digest
    language: Language
    was_asked: bool
    is_confirmed: bool
    due_at: int | None
    planned_for: str | None
    """The timetable, as JSON, from which `due_at` comes."""
    last_claim: Claim | None

    @property
    def wants_digests(self) -> bool:
        return self.frequency != "never" and not self.is_banned

    @property
    def timetable(self) -> Timetable | None:
        """None while they are to get no digests."""
        if self.frequency == "never" or self.is_banned or not self.is_confirmed:
            return None
        return Timetable(self.frequency, self.settings.hour, self.settings.weekday, self.settings.time_zone)


def _config(name: str) -> Any:
    is_theirs = modules.c.user_id == users.c.id
    return select(modules.c.config).where(is_theirs, modules.c.name == name).scalar_subquery().label(name)


_ALL = select(
    *users.c["id", "email", "folded_email", "digest_frequency", "is_banned", "is_admin"],
    *digest_states.c[
        "asked_address", "confirmed_address", "due_at", "timetable", "claimed_day", "claimed_at"
    ],
    _config("digest"),
    _config("appearance"),
).outerjoin_from(users, digest_states)
_ONE = _ALL.where(users.c.id == bindparam("user_id"))
_CONCERNED = _ALL.where((users.c.digest_frequency != "never") | digest_states.c.due_at.is_not(None))
_DUE_AT = digest_states.c.due_at
_DUE = union_all(
    *(
        select(digest_states.c.user_id).where(condition)
        for condition in (bindparam("now") >= _DUE_AT, bindparam("too_late") < _DUE_AT)
    )
)
_THESE = _CONCERNED.where(among(users.c.id, "user_ids"))
_ENSURE_STATE = upsert(lambda insert: insert(digest_states).values(bound("user_id")).on_conflict_do_nothing())


def recipient_of(connection: Connection, user_id: int) -> Recipient | None:
    row = connection.first(_ONE, user_id=user_id)
    return None if row is None else _recipient(row)


def concerned_recipients(connection: Connection) -> list[Recipient]:
    """Those who want digests, or did until lately."""
    return [_recipient(row) for row in connection.all(_CONCERNED)]


def pressing_recipients(
    connection: Connection, user_ids: list[int], now: int, too_late: int
) -> list[Recipient]:
    """Those of the concerned who are among these users, or are due, or will be only after `too_late`."""
    user_ids = [*user_ids, *connection.scalars(_DUE, now=now, too_late=too_late)]
    return [_recipient(row) for row in connection.all(_THESE, user_ids=user_ids)] if user_ids else []


def store_state(connection: Connection, user_id: int, **columns: str | int | None) -> None:
    connection.run(_ENSURE_STATE, user_id=user_id)
    connection.run(update(digest_states).where(digest_states.c.user_id == user_id).values(columns))


def _recipient(row: Row) -> Recipient:
    settings = msgspec.json.decode(row.digest or "{}", type=Digest)
    chosen = msgspec.json.decode(row.appearance or "{}", type=Appearance).language
    address = row.folded_email
    return Recipient(
        row.id,
        row.email,
        address,
        row.digest_frequency,
        bool(row.is_banned),
        settings,
        settings.language if chosen == "auto" else chosen,
        was_asked=address is not None and address == row.asked_address,
        # Administrators answer for what the server sends.
        is_confirmed=address is not None and (bool(row.is_admin) or address == row.confirmed_address),
        due_at=row.due_at,
        planned_for=row.timetable,
        last_claim=Claim(date.fromordinal(row.claimed_day), row.claimed_at) if row.claimed_day else None,
    )
