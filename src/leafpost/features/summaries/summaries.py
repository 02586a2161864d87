"""Asking for a summary, reading it and removing it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, select

from leafpost.domain.clock import MINUTE, Clock, moment, optional_moment
from leafpost.domain.errors import ConflictError, InvalidError
from leafpost.features.library.loading import check_link
from leafpost.features.summaries.storing import summaries_of, title_and_text
from leafpost.features.summaries.writing import IS_WAITING, THIS_REQUEST, Writing
from leafpost.formats.summaries import source_hash
from leafpost.infra.db import Connection, Database, bound, lock_users, upsert
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.summaries import summaries, summary_endpoint, summary_requests

_WAITING_EACH = 5
_ASKING = Rate(burst=20, per_second=1 / MINUTE)

_REQUEST = select(summary_requests).where(THIS_REQUEST)
_WAITING = select(summary_requests.c.id).where(summary_requests.c.user_id == bindparam("user_id"), IS_WAITING)
_ASK = upsert(
    lambda insert: (
        insert(summary_requests)
        .values(bound("id", "user_id", "asked_at"))
        .on_conflict_do_update(index_elements=["id"], set_={"error": None, **bound("asked_at")})
    )
)
_WITHDRAW = delete(summary_requests).where(THIS_REQUEST)
_REMOVE = delete(summaries).where(summaries.c.link_id == bindparam("link_id"))
_OUTCOME = select(*summary_endpoint.c["tried_at", "error", "error_code"])


class GeneratedSummary(Struct):
    text: str
    model: str
    created_at: datetime
    is_current: bool
    """False once the article's text is no longer the one that was summarised."""
    is_partial: bool
    """The model was given only the start of the article."""
    is_cut_off: bool
    """The model ran out of room before it had finished."""


class SummaryState(Struct):
    status: Literal["idle", "waiting", "writing", "failed"]
    error: str | None
    error_code: str | None
    summary: GeneratedSummary | None
    """An earlier one stays until a new one is written."""


class SummaryService(Struct):
    is_enabled: bool
    model: str | None
    host: str | None
    tried_at: datetime | None
    error: str | None
    """Why the latest request, anyone's, failed."""
    error_code: str | None


class SummariesOffError(ConflictError):
    code = "SUMMARIES_OFF"
    message = "This server has no model for summaries. Its operator can name one with SUMMARY_URL."


class NothingToSummariseError(InvalidError):
    code = "NOTHING_TO_SUMMARISE"
    message = "This article has no text to summarise."


class TooManySummariesError(ConflictError):
    code = "TOO_MANY_SUMMARIES"
    message = f"You are already waiting for {_WAITING_EACH} summaries. Ask again when one is done."


class Summaries:
    """Without `writing`, no model is set: what is stored can still be read and removed."""

    def __init__(self, db: Database, writing: Writing | None, limiter: RateLimiter, clock: Clock) -> None:
        self._db = db
        self._writing = writing
        self._limiter = limiter
        self._clock = clock
        self.is_enabled = writing is not None

    async def service(self) -> SummaryService:
        if self._writing is None:
            return SummaryService(False, None, None, None, None, None)
        outcome = await self._db.read(lambda connection: connection.first(_OUTCOME))
        tried_at, error, code = outcome or (None, None, None)
        model = self._writing.model
        return SummaryService(True, model.name, model.host, optional_moment(tried_at), error, code)

    async def get(self, user_id: int, link_id: int) -> SummaryState:
        return await self._db.scan(self._state, user_id, link_id)

    async def ask(self, user_id: int, link_id: int) -> None:
        """Returns once the request is recorded. Asking for one that is under way changes nothing."""
        _, text = await self._db.scan(title_and_text, user_id, link_id)
        if self._writing is None:
            raise SummariesOffError
        if not text:
            raise NothingToSummariseError
        await self._limiter.take("summaries", str(user_id), _ASKING)

        def record(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            check_link(connection, user_id, link_id)
            waiting = connection.scalars(_WAITING, user_id=user_id)
            if link_id not in waiting:
                if len(waiting) >= _WAITING_EACH:
                    raise TooManySummariesError
                connection.run(_ASK, id=link_id, user_id=user_id, asked_at=self._clock())

        await self._db.write(record)
        await self.start_due()

    async def remove(self, user_id: int, link_id: int, *, keeps_stored: bool = False) -> None:
        """Calls off the request, or forgets why it failed."""

        def remove(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            check_link(connection, user_id, link_id)
            connection.run(_WITHDRAW, link_id=link_id)
            if not keeps_stored:
                connection.run(_REMOVE, link_id=link_id)

        await self._db.write(remove)
        if self._writing:
            await self._writing.call_off(link_id)

    async def start_due(self) -> None:
        """Also takes up what a process that stopped had begun."""
        if self._writing:
            await self._writing.start_due()

    async def close(self) -> None:
        if self._writing:
            await self._writing.close()

    def _state(self, connection: Connection, user_id: int, link_id: int) -> SummaryState:
        check_link(connection, user_id, link_id)
        # The request first: once it is gone, its summary is there.
        request = connection.first(_REQUEST, link_id=link_id) if self.is_enabled else None
        summary = None
        if stored := summaries_of(connection, [link_id]).get(link_id):
            is_current = stored.source_hash == source_hash(title_and_text(connection, user_id, link_id)[1])
            summary = GeneratedSummary(
                stored.text,
                stored.model,
                moment(stored.created_at),
                is_current,
                stored.is_partial,
                stored.is_cut_off,
            )
        if request is None:
            return SummaryState("idle", None, None, summary)
        if request.error:
            return SummaryState("failed", request.error, request.error_code, summary)
        is_writing = request.lease_until >= self._clock()
        return SummaryState("writing" if is_writing else "waiting", None, None, summary)
