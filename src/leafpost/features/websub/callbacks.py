"""What a hub sends to a callback. The callback alone says which feed is meant."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import DAY, Clock
from leafpost.domain.errors import NotFoundError
from leafpost.domain.protocols import Packer
from leafpost.features.accounts.tokens import hashed
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.pushed import mark_pushed
from leafpost.features.feeds.sources import lock_feeds
from leafpost.features.websub.pushes import Pushes
from leafpost.features.websub.records import IS_NAMED, THIS_SUBSCRIPTION, is_its_own_topic, secrets_of
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.schema.feeds import feeds
from leafpost.schema.websub import hub_subscriptions as hubs

log = logging.getLogger(__name__)

_ALGORITHMS = ("sha1", "sha256", "sha384", "sha512")
_LONGEST_LEASE = _AFTER_DENIAL = 30 * DAY
_UNSTATED_LEASE = DAY
_RENEWED_AT_SHARE = 0.8
_SOONEST_RENEWAL = 30

_BY_TOKEN = (
    select(hubs, feeds.c.id.label("named_by"), feeds.c.url, feeds.c.is_pushed)
    .select_from(hubs.outerjoin(feeds, IS_NAMED))
    .where(hubs.c.token_hash == bindparam("hash"))
)
_SETTLE = (
    update(hubs)
    .where(THIS_SUBSCRIPTION)
    .values(is_pending=False, tries=0, **bound("is_denied", "expires_at", "due_at"))
)
_FORGET = delete(hubs).where(THIS_SUBSCRIPTION)


class NotAskedError(NotFoundError):
    code = "NOT_ASKED"
    message = "Leafpost has not asked for this."


class DeadCallbackError(NotFoundError):
    code = "DEAD_CALLBACK"
    message = "This subscription has ended."


class HubCallbacks:
    def __init__(self, db: Database, packer: Packer, health: Health, pushes: Pushes, clock: Clock) -> None:
        self._db = db
        self._packer = packer
        self._health = health
        self._pushes = pushes
        self._clock = clock

    async def confirm(self, token: str, mode: str, topic: str, lease_seconds: str) -> None:
        """Take a verification or a denial. Raises NotAskedError unless it answers what we asked."""
        found = _expecting(await self._db.read(_find, token), mode, topic)
        await self._db.write(self._confirm, found, token, mode, _lease(lease_seconds))

    async def receive(
        self, token: str, signature: str, content_type: str | None, read_body: Callable[[], Awaitable[bytes]]
    ) -> None:
        """On return, a push that is rightly signed is on disk. Its sender is not told if it was not."""
        subscription = await self._db.read(_find, token)
        if subscription is None or subscription.named_by is None or subscription.is_denied:
            raise DeadCallbackError
        body, key = await read_body(), secrets_of(self._packer, subscription).signing_key
        if await asyncio.to_thread(_is_signed, body, signature, key):
            await self._pushes.keep(subscription.id, content_type, body)
        else:
            log.warning("a push was dropped for its signature", extra={"feed": subscription.feed_id})

    def _confirm(self, connection: Connection, found: Row, token: str, mode: str, lease: int) -> None:
        lock_feeds(connection, [found.feed_id] if found.feed_id else [])
        subscription = _expecting(_find(connection, token), mode, found.topic_url)
        if subscription.feed_id is None:
            connection.run(_FORGET, subscription_id=subscription.id)
            return
        now, is_denied = self._clock(), mode == "denied"
        renewal = max(int(lease * _RENEWED_AT_SHARE), _SOONEST_RENEWAL)
        connection.run(
            _SETTLE,
            subscription_id=subscription.id,
            is_denied=is_denied,
            expires_at=0 if is_denied else now + lease,
            due_at=now + (_AFTER_DENIAL if is_denied else renewal),
        )
        is_pushed = not is_denied and is_its_own_topic(subscription.url, subscription.topic_url)
        if bool(subscription.is_pushed) != is_pushed:
            mark_pushed(connection, [subscription.feed_id], is_pushed)
            self._health.tell_followers(connection, [subscription.feed_id])


def _find(connection: Connection, token: str) -> Row | None:
    return connection.first(_BY_TOKEN, hash=hashed(token))


def _expecting(subscription: Row | None, mode: str, topic: str) -> Row:
    if subscription is None or topic != subscription.topic_url:
        raise NotAskedError
    asked = "unsubscribe" if subscription.feed_id is None else subscription.named_by and "subscribe"
    # A hub may deny a subscription at any time.
    if mode != "denied" and not (subscription.is_pending and mode == asked):
        raise NotAskedError
    return subscription


def _lease(seconds: str) -> int:
    is_number = seconds.isascii() and seconds.isdecimal()
    return min(int(seconds[:18]), _LONGEST_LEASE) if is_number else _UNSTATED_LEASE


def _is_signed(body: bytes, signature: str, key: str) -> bool:
    algorithm, _, claimed = signature.strip().lower().partition("=")
    return algorithm in _ALGORITHMS and hmac.compare_digest(
        hmac.digest(key.encode(), body, algorithm).hex().encode(), claimed.encode()
    )
