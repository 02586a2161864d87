"""Keeps one hub subscription for each followed feed that names a hub, and no other."""

from sqlalchemy import and_, bindparam, exists, insert, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.protocols import Packer
from leafpost.features.accounts.tokens import hashed, new_secret
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.pushed import mark_pushed
from leafpost.features.feeds.sources import IS_FOLLOWED, lock_feeds
from leafpost.features.websub.records import HAS_HUB, IS_NAMED, THIS_SUBSCRIPTION, Secrets
from leafpost.infra.db import Connection, Database, among, bound
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.websub import hub_subscriptions as hubs

_CHUNK = 100

_IS_WANTED = and_(IS_NAMED, IS_FOLLOWED.correlate(feeds), hubs.c.base_url == bindparam("ours"))
_OF_THIS_FEED = exists().where(hubs.c.feed_id == feeds.c.id)
_UNWANTED = select(feeds.c.id).join_from(hubs, feeds).where(_IS_WANTED.is_not(True))
_MISSING = select(*feeds.c["id", "hub_url", "topic_url"]).where(HAS_HUB, IS_FOLLOWED, ~_OF_THIS_FEED)
_LAPSED = select(feeds.c.id).where(
    feeds.c.is_pushed, ~_OF_THIS_FEED.where(hubs.c.expires_at > bindparam("now"))
)
_THESE = among(feeds.c.id, "ids")

_LEAVE = (
    update(hubs).where(among(hubs.c.feed_id, "ids")).values(feed_id=None, is_pending=False, tries=0, due_at=0)
)
_CREATE = (
    insert(hubs)
    .values(bound("feed_id", "hub_url", "topic_url", "base_url", "token_hash", "secrets"))
    .returning(hubs.c.id)
)
_SEAL = update(hubs).where(THIS_SUBSCRIPTION).values(bound("secrets"))
_EVERYONES = (_UNWANTED, _LAPSED, _MISSING)
_UNWANTED_OF, _LAPSED_OF, _MISSING_OF = (query.where(_THESE) for query in _EVERYONES)
_THEIRS = subscriptions.alias()
_IS_THEIRS = feeds.c.id.in_(select(_THEIRS.c.feed_id).where(among(_THEIRS.c.user_id, "user_ids")))
_OF_USERS = tuple(query.where(_IS_THEIRS) for query in _EVERYONES)


class Planning:
    """With no `base_url`, every subscription ends."""

    def __init__(self, db: Database, packer: Packer, health: Health, base_url: str, clock: Clock) -> None:
        self._db = db
        self._packer = packer
        self._health = health
        self._base_url = base_url
        self._clock = clock

    async def bring_in_step(self, user_ids: list[int] | None = None) -> None:
        """The feeds that these users have or lately had, or else all."""
        feed_ids = await self._db.scan(self._out_of_step, user_ids)
        for start in range(0, len(feed_ids), _CHUNK):
            await self._db.write_bulk(self._settle, feed_ids[start : start + _CHUNK])

    def _out_of_step(self, connection: Connection, user_ids: list[int] | None) -> list[int]:
        unwanted, lapsed, missing = _EVERYONES if user_ids is None else _OF_USERS
        queries = [unwanted, lapsed, *([missing] if self._base_url else [])]
        values = {"ours": self._base_url, "now": self._clock(), "user_ids": user_ids}
        return sorted({feed_id for query in queries for feed_id in connection.scalars(query, **values)})

    def _settle(self, connection: Connection, feed_ids: list[int]) -> None:
        """Looks again under the lock, since another worker may have been first."""
        lock_feeds(connection, feed_ids)
        connection.run(_LEAVE, ids=connection.scalars(_UNWANTED_OF, ids=feed_ids, ours=self._base_url))
        for feed in connection.all(_MISSING_OF, ids=feed_ids) if self._base_url else ():
            secrets = Secrets(new_secret(), new_secret() + new_secret())
            subscription_id = connection.scalar(
                _CREATE,
                feed_id=feed.id,
                hub_url=feed.hub_url,
                topic_url=feed.topic_url,
                base_url=self._base_url,
                token_hash=hashed(secrets.token),
                secrets=b"",
            )
            sealed = secrets.sealed(connection, self._packer, subscription_id)
            connection.run(_SEAL, subscription_id=subscription_id, secrets=sealed)
        if lapsed := connection.scalars(_LAPSED_OF, ids=feed_ids, now=self._clock()):
            mark_pushed(connection, lapsed, False)
            self._health.tell_followers(connection, lapsed)
