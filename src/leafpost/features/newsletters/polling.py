"""Taking the new messages of each mailbox. One process at a time reads a mailbox, by lease."""

import asyncio
from contextlib import suppress
from typing import Any

from sqlalchemy import bindparam, select, update

from leafpost.domain.clock import DAY, HOUR, MINUTE, Clock, moment
from leafpost.domain.errors import ForbiddenError, LeafpostError, TooLargeError, UnavailableError
from leafpost.features.newsletters.addresses import Recipient
from leafpost.features.newsletters.intake import MailIntake
from leafpost.features.newsletters.mailboxes import Mailbox, Mailboxes, place_of
from leafpost.infra.db import Database, Row, Statement, bound
from leafpost.infra.leases import RELEASED, LeaseLostError, Leases
from leafpost.infra.mail.imap import Imap, OpenFolder
from leafpost.infra.mail.imap_errors import MailboxError
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.accounts import users
from leafpost.schema.newsletters import newsletter_mailboxes as mailboxes

INTERVAL, _LONGEST_WAIT = 5 * MINUTE, 6 * HOUR
# Also how many of the messages that a folder already holds are taken.
MESSAGES_A_POLL = 100
_AT_ONCE = 32
_PATIENT_SECONDS = 30
_CHECKS = Rate(burst=20, per_second=1 / 15)

_READABLE = select(mailboxes.c.id).where(
    mailboxes.c.password.is_not(None),
    select(~users.c.is_banned).where(users.c.id == mailboxes.c.user_id).scalar_subquery(),
)
_DUE = _READABLE.where(mailboxes.c.next_check_at <= bindparam("now")).order_by(mailboxes.c.next_check_at)
_IS_THIS = mailboxes.c.id == bindparam("mailbox_id")


class MailboxPolling:
    def __init__(
        self,
        db: Database,
        imap: Imap,
        mailbox_list: Mailboxes,
        intake: MailIntake,
        limiter: RateLimiter,
        clock: Clock,
    ) -> None:
        self._db = db
        self._imap = imap
        self._mailboxes = mailbox_list
        self._intake = intake
        self._limiter = limiter
        self._clock = clock
        self._polls = Tasks("polling a mailbox")
        self._leases = leases = Leases(db, mailboxes, clock)
        self._take_due = leases.taking(_DUE.limit(bindparam("room"))).returning(mailboxes)
        self._take_one = leases.taking(_READABLE.where(_IS_THIS)).returning(mailboxes)
        mine = update(mailboxes).where(_IS_THIS, leases.is_mine)
        self._advance = mine.values(bound("uid_validity", "last_uid")).values(
            skipped=mailboxes.c.skipped + bindparam("more_skipped")
        )
        self._finish = mine.values(RELEASED).values(
            bound("succeeded_at", "next_check_at", "error_count", "error", "error_code")
        )

    async def poll_due(self) -> None:
        """Starts the polls, and does not wait for them."""
        room, now = _AT_ONCE - len(self._polls), self._clock()
        if room > 0 and await self._db.read(lambda connection: bool(connection.scalar(_DUE, now=now))):
            await self._start(self._take_due, room=room)

    async def check(self, user_id: int, mailbox_id: int) -> Mailbox:
        """Polls now. One that takes long goes on after the answer."""
        await self._mailboxes.get(user_id, mailbox_id)
        await self._limiter.take("mailbox", str(user_id), _CHECKS)
        if polls := await self._start(self._take_one, mailbox_id=mailbox_id):
            await asyncio.wait(polls, timeout=_PATIENT_SECONDS)
        return await self._mailboxes.get(user_id, mailbox_id)

    async def close(self) -> None:
        await self._polls.close()
        await self._leases.close()

    async def _start(self, taking: Statement, **which: int) -> list[asyncio.Task[None]]:
        taken = await self._db.write(lambda db: db.all(taking, **which, **self._leases.times()))
        return [self._polls.start(self._poll(mailbox)) for mailbox in taken]

    async def _poll(self, mailbox: Row) -> None:
        with self._leases.holding([mailbox.id]), suppress(LeaseLostError):
            try:
                async with self._imap.opened(
                    place_of(mailbox), self._mailboxes.password_of(mailbox)
                ) as folder:
                    has_more = await self._read(mailbox, folder)
            except Exception as error:
                await self._fail(mailbox, error)
            else:
                now = self._clock()
                outcome = {"succeeded_at": now, "error_count": 0, "error": None, "error_code": None}
                await self._write(
                    self._finish, mailbox, next_check_at=now + (0 if has_more else INTERVAL), **outcome
                )

    async def _fail(self, mailbox: Row, error: Exception) -> None:
        if not isinstance(error, LeafpostError):
            log_failure("polling a mailbox", error)
            error = MailboxError()
        await self._write(
            self._finish,
            mailbox,
            succeeded_at=mailbox.succeeded_at,
            next_check_at=self._clock() + min(INTERVAL * 2 ** min(mailbox.error_count, 10), _LONGEST_WAIT),
            error_count=mailbox.error_count + 1,
            error=error.message,
            error_code=error.code,
        )

    async def _read(self, mailbox: Row, folder: OpenFolder) -> bool:
        """Whether more messages are waiting."""

        async def advance(uid: int, skipped: int = 0) -> None:
            place = {"uid_validity": folder.uid_validity, "last_uid": uid}
            await self._write(self._advance, mailbox, more_skipped=skipped, **place)

        if folder.uid_validity == mailbox.uid_validity:
            uids = await folder.uids_after(mailbox.last_uid)
        else:
            uids = await _starting_uids(mailbox, folder)
            await advance(max(uids[0] - 1, 0) if uids else 0)
        for uid in uids[:MESSAGES_A_POLL]:
            await advance(uid, skipped=int(not await self._take(mailbox, folder, uid)))
        return len(uids) > MESSAGES_A_POLL

    async def _take(self, mailbox: Row, folder: OpenFolder, uid: int) -> bool:
        """False if it cannot be read. It must not keep the later ones out."""
        try:
            raw = await folder.message(uid)
        except TooLargeError:
            return False
        try:
            mail = await self._intake.read(raw) if raw else None
        except UnavailableError:
            raise
        except Exception as error:
            log_failure("reading a message", error)
            return False
        if mail and (mail.list_id or mail.unsubscribe or not mailbox.takes_lists_only):
            with suppress(ForbiddenError):
                is_backlog = mailbox.succeeded_at is None or mailbox.uid_validity is None
                await self._intake.store(Recipient(mailbox.user_id), mail, is_backlog=is_backlog)
        return True

    async def _write(self, statement: Statement, mailbox: Row, **values: Any) -> None:
        if not await self._db.write_bulk(lambda db: db.run(statement, mailbox_id=mailbox.id, **values)):
            raise LeaseLostError


async def _starting_uids(mailbox: Row, folder: OpenFolder) -> list[int]:
    """The newest few. If the folder was renumbered, also all that came since it was last read."""
    uids = await folder.uids_after(0)
    wanted = uids[-MESSAGES_A_POLL:]
    if mailbox.uid_validity is not None and mailbox.succeeded_at:
        # The server counts days in its own time zone.
        wanted += await folder.uids_since(moment(mailbox.succeeded_at - DAY).date())
    first = min(wanted, default=0)
    return [uid for uid in uids if uid >= first]
