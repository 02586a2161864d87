"""The outbox's sender for notices. It keeps each destination's last outcome, for its user to see."""

import msgspec
from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import LeafpostError, RemoteError
from leafpost.domain.protocols import Packer
from leafpost.features.modules.modules import modules_of
from leafpost.features.notifications.channels import ntfy, push, webhook
from leafpost.features.notifications.gathering import STALE_SECONDS, Burst, new_key
from leafpost.features.notifications.loading import load_notice
from leafpost.features.notifications.push_key import PushKey
from leafpost.features.notifications.values import Audience, NoAddressError, Notice, Post, Target
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database, Row, Statement, bound
from leafpost.infra.fetch import Fetcher, FetchError
from leafpost.infra.fetch.errors import held_error
from leafpost.infra.outbox import PostponedError
from leafpost.schema.accounts import tokens, users
from leafpost.schema.notifications import destinations

_ANSWER_SECONDS = 15
# The same message would be refused again.
_FINAL_STATUSES = (400, 410, 413, 422)

_THIS = destinations.c.id == bindparam("destination_id")
_LIVE = (
    select(destinations)
    .select_from(destinations.join(users).outerjoin(tokens, tokens.c.id == destinations.c.token_id))
    .where(_THIS, ~users.c.is_banned, tokens.c.id.is_(None) | (tokens.c.expires_at > bindparam("now")))
)
# An outcome says nothing of an address that was given while the request was under way.
_UNCHANGED = _THIS & (destinations.c.sealed == bindparam("tried"))
_CHANGE = update(destinations).where(_UNCHANGED)
_DELIVERED = _CHANGE.values(delivered_at=bindparam("now"), failed_at=None, error=None, error_code=None)
_FAILED = _CHANGE.values(failed_at=bindparam("now"), **bound("error", "error_code", "held_until"))
_REMOVE = delete(destinations).where(_UNCHANGED)


class BrowserGoneError(RemoteError):
    code = "PUSH_SUBSCRIPTION_GONE"
    message = "This browser no longer takes notifications. Turn them on there again."


class Sending:
    def __init__(
        self, db: Database, fetcher: Fetcher, packer: Packer, push_key: PushKey, base_url: str, clock: Clock
    ) -> None:
        self._db = db
        self._fetcher = fetcher
        self._packer = packer
        self._push_key = push_key
        self._base_url = base_url.rstrip("/")
        self._clock = clock

    async def send(self, payload: bytes) -> None:
        burst, now = msgspec.json.decode(payload, type=Burst), self._clock()
        destination = await self._db.read(
            lambda connection: connection.first(_LIVE, destination_id=burst.destination_id, now=now)
        )
        notice = destination and await self._db.scan(load_notice, destination, burst, now)
        if not notice:
            return
        try:
            await self._tell(destination, notice)
        except BrowserGoneError:
            return
        except FetchError as error:
            if error.retry_after:
                raise PostponedError(error.message, min(error.retry_after, STALE_SECONDS)) from None
            if error.status not in _FINAL_STATUSES:
                raise

    async def send_test(self, destination: Row) -> None:
        """Straight to the destination, so that its answer is the caller's."""
        if destination.sealed is None:
            raise NoAddressError
        await self._tell(destination, Notice(new_key(), self._clock()))

    async def _tell(self, destination: Row, notice: Notice) -> None:
        # The outbox forgets its waits at a restart.
        if (wait := destination.held_until - self._clock()) > 0:
            raise held_error(wait)
        try:
            post = await self._post(destination, notice)
            receipt = await self._fetcher.post(post.url, post.body, post.headers, seconds=_ANSWER_SECONDS)
            if destination.kind == "push" and receipt.status in push.GONE:
                await self._record(_REMOVE, destination)
                raise BrowserGoneError
            receipt.check()
        except FetchError as error:
            await self._record_failure(destination, error, error.reason, error.retry_after or 0)
            raise
        except SealedValueError as error:
            await self._record_failure(destination, error, error.code, 0)
            raise
        await self._record(_DELIVERED, destination, now=self._clock())

    async def _post(self, destination: Row, notice: Notice) -> Post:
        target = Target.opened(self._packer, destination.id, destination.sealed)
        audience = await self._db.read(self._audience, destination)
        if destination.kind == "push":
            return push.post(target, notice, audience, await self._push_key.seed(), self._clock())
        if destination.kind == "ntfy":
            return ntfy.post(target, notice, audience)
        return webhook.post(target, notice, audience, self._clock())

    def _audience(self, connection: Connection, destination: Row) -> Audience:
        chosen = modules_of(connection, destination.user_id)["appearance"].config["language"]
        language = destination.language if chosen == "auto" else chosen
        return Audience(language, self._base_url or destination.origin)

    async def _record_failure(self, destination: Row, error: LeafpostError, code: str, wait: int) -> None:
        now = self._clock()
        held_until = now + min(wait, STALE_SECONDS) if wait else 0
        await self._record(
            _FAILED, destination, now=now, error=error.message, error_code=code, held_until=held_until
        )

    async def _record(self, statement: Statement, destination: Row, **values: object) -> None:
        await self._db.write(
            lambda connection: connection.run(
                statement, destination_id=destination.id, tried=destination.sealed, **values
            )
        )
