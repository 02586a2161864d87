"""Giving each period its one turn. The transaction that queues a digest also moves `due_at` on."""

from leafpost.domain.clock import DAY, Clock
from leafpost.domain.events import JobProgress, ModuleChanged, StoredEvent, UserChanged
from leafpost.features.digests import letters
from leafpost.features.digests.choosing import Contents, choose
from leafpost.features.digests.recipients import (
    Recipient,
    concerned_recipients,
    pressing_recipients,
    recipient_of,
    store_state,
)
from leafpost.formats.timetable import Timetable
from leafpost.infra.db import Connection, Database, lock_users
from leafpost.infra.json import to_json
from leafpost.infra.outbox import Outbox
from leafpost.infra.tasks import log_failure

# A claim that lies further ahead was made under a wrong clock, and must not stop digests until then.
_BELIEVABLE = 32 * DAY
# An import, which is a job, may bring a profile.
_MAY_CHANGE_A_PLAN = {UserChanged.subject, ModuleChanged.subject, JobProgress.subject}


class Scheduling:
    def __init__(self, db: Database, outbox: Outbox, has_smtp: bool, clock: Clock) -> None:
        self._db = db
        self._outbox = outbox
        self.has_smtp = has_smtp
        self._clock = clock
        self._changed_users: set[int] = set()

    def hear(self, event: StoredEvent) -> None:
        if self.has_smtp and event.subject in _MAY_CHANGE_A_PLAN:
            self._changed_users.add(event.user_id)

    async def queue_due(self) -> None:
        """It also follows the changes that it has heard of, and a clock that was set far back."""
        if self.has_smtp:
            changed, self._changed_users, now = list(self._changed_users), set(), self._clock()
            await self._see_to(await self._db.scan(pressing_recipients, changed, now, now + 2 * _BELIEVABLE))

    async def review_all(self) -> None:
        """For changes that no worker heard of, and confirmations that had to wait."""
        if self.has_smtp:
            await self._see_to(await self._db.scan(concerned_recipients))

    async def _see_to(self, recipients: list[Recipient]) -> None:
        for recipient in recipients:
            try:
                if _is_due(recipient, self._clock()):
                    contents = await self._db.scan(self._choose, recipient.id)
                    await self._db.write_bulk(self._claim, recipient.id, contents)
                elif _is_to_be_asked(recipient) or _new_plan(recipient, self._clock()):
                    await self.review(recipient.id)
            except Exception as error:
                log_failure("queueing a digest", error)

    async def review(self, user_id: int) -> None:
        """Follow changed settings at once. `review_all` would in the end."""
        if self.has_smtp:
            await self._db.write(self._review, user_id)

    def ask(self, connection: Connection, recipient: Recipient) -> None:
        """Whether the address's owner wants the digests."""
        letters.queue(connection, self._outbox, recipient, "confirmation", Contents(), self._clock())
        store_state(connection, recipient.id, asked_address=recipient.address)

    async def forget_old(self) -> None:
        await self._db.write_bulk(letters.forget_old_letters, self._clock())

    def _review(self, connection: Connection, user_id: int) -> None:
        lock_users(connection, (user_id,))
        recipient, now = recipient_of(connection, user_id), self._clock()
        if recipient is None or _is_due(recipient, now):
            return
        if _is_to_be_asked(recipient) and not letters.seconds_to_wait(
            connection, recipient, "confirmation", now
        ):
            self.ask(connection, recipient)
        if plan := _new_plan(recipient, now):
            store_state(connection, user_id, **plan)

    def _choose(self, connection: Connection, user_id: int) -> Contents:
        earlier = letters.earlier_digests(connection, user_id)
        sent = [letter for letter in earlier if letter.status in ("sent", None)]
        told = {key for letter in sent for key in letters.contents_of(letter).ids}
        now = self._clock()
        since = next((letter.created_at for letter in sent if letter.created_at <= now), 0)
        return choose(connection, user_id, now, since, told)

    def _claim(self, connection: Connection, user_id: int, contents: Contents) -> None:
        lock_users(connection, (user_id,))
        recipient, now = recipient_of(connection, user_id), self._clock()
        if not (recipient and recipient.timetable and recipient.due_at and recipient.due_at <= now):
            return  # Another worker was first, or the user has unsubscribed.
        for last in letters.earlier_digests(connection, user_id)[:1]:
            # After an outage one digest arrives, and not one for each period.
            if last.status == "waiting" and self._outbox.withdraw(connection, last.outbox_id):
                letters.leave_unsent(connection, last.id, "dropped")
            elif last.status != "refused":
                contents = contents.without(set(letters.contents_of(last).ids))
        letters.queue(connection, self._outbox, recipient, "digest", contents, now)
        claim = recipient.timetable.claim(now, recipient.due_at)
        plan = _plan(recipient.timetable, recipient.timetable.next_due(now, claim))
        store_state(connection, user_id, claimed_day=claim.day.toordinal(), claimed_at=claim.at, **plan)


def _is_due(recipient: Recipient, now: int) -> bool:
    return recipient.timetable is not None and recipient.due_at is not None and recipient.due_at <= now


def _is_to_be_asked(recipient: Recipient) -> bool:
    return recipient.wants_digests and not recipient.is_confirmed and not recipient.was_asked


def _new_plan(recipient: Recipient, now: int) -> dict[str, str | int | None]:
    """The columns to store. Empty while the stored plan holds."""
    timetable, last = recipient.timetable, recipient.last_claim
    if timetable is None:
        return {} if recipient.due_at is None else {"due_at": None, "timetable": None}
    due_at = timetable.next_due(now, last if last and last.at < now + _BELIEVABLE else None)
    # With the same settings, only a clock that was set back gives an earlier moment.
    is_held = to_json(timetable) == recipient.planned_for and (recipient.due_at or 0) <= due_at
    return {} if is_held else _plan(timetable, due_at)


def _plan(timetable: Timetable, due_at: int) -> dict[str, str | int | None]:
    return {"due_at": due_at, "timetable": to_json(timetable)}
