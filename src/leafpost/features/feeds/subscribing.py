"""From an address to a subscription that has its articles."""

import asyncio
from collections.abc import Callable

from msgspec import UNSET, Struct, UnsetType, structs
from sqlalchemy import bindparam, insert, select, update

from leafpost.domain.clock import MINUTE, Clock
from leafpost.domain.errors import InvalidFieldError, LeafpostError
from leafpost.domain.names import clean_name
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.checking import Checked, Checker
from leafpost.features.feeds.discovery import Discovery
from leafpost.features.feeds.editing import clean_selector
from leafpost.features.feeds.errors import FeedBusyError, FeedExistsError, FeedFetchError
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.listing import IS_OWN, FullText
from leafpost.features.feeds.moves import OF_USER_AND_FEED, Moves
from leafpost.features.feeds.sources import (
    BY_KEY,
    THIS_FEED,
    Address,
    Sources,
    address_key,
    address_of,
    lock_feeds,
)
from leafpost.features.library.selection import check_category
from leafpost.features.library.settling import Settling
from leafpost.features.library.values import FeedNotFoundError
from leafpost.formats.feeds.model import InvalidFeedError
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Connection, Database, DrivenJoin, Row, among, bound, lock_users
from leafpost.infra.fetch import Credentials
from leafpost.infra.jobs import Run
from leafpost.infra.leases import LEASE_SECONDS
from leafpost.schema.feeds import feeds, subscriptions

_BUSY_PATIENCE_SECONDS = 3 * LEASE_SECONDS
_BUSY_RETRY_SECONDS = 0.25

_FOLLOWED_AT = (
    select(subscriptions.c.id)
    .select_from(DrivenJoin(feeds, subscriptions))
    .where(among(feeds.c.address_key, "keys"), IS_OWN)
)
_FEED_OF = (
    select(feeds)
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.id == bindparam("subscription_id"), IS_OWN)
)
_OWN = select(subscriptions).where(subscriptions.c.id == bindparam("subscription_id"), IS_OWN)
_TITLE = select(feeds.c.title).where(THIS_FEED)
_INSERT = (
    insert(subscriptions)
    .values(bound("user_id", "feed_id", "category_id", "name", "full_text", "selector", "created_at"))
    .returning(subscriptions)
)
_REVIVE = (
    update(subscriptions)
    .where(subscriptions.c.id == bindparam("subscription_id"))
    .values(removed_at=None, is_active=True, **bound("category_id", "name", "full_text", "selector"))
)


class NewSubscription(Struct):
    url: str
    category_id: int | None = None
    name: str | None = None
    credentials: Credentials | None = None
    full_text: FullText = "auto"
    selector: str | None = None


class Subscribing:
    def __init__(
        self,
        db: Database,
        sources: Sources,
        checker: Checker,
        health: Health,
        moves: Moves,
        discovery: Discovery,
        settling: Settling,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._sources = sources
        self._checker = checker
        self._health = health
        self._moves = moves
        self._discovery = discovery
        self._settling = settling
        self._publisher = publisher
        self._clock = clock

    async def subscribe(
        self,
        user_id: int,
        new: NewSubscription,
        *,
        even_if_down: bool = False,
        even_if_dead: bool = False,
        also: Callable[[Connection, LeafpostError | None], None] | None = None,
    ) -> int:
        """Returns its id. `also` joins the transaction, and is told if the feed was down."""
        address = address_of(user_id, new.url, new.credentials)
        name = None if new.name is None else clean_name(new.name)
        new = structs.replace(
            new, name=name, selector=(new.selector and clean_selector(new.selector)) or None
        )
        await self._db.read(check_category, user_id, new.category_id)
        await self._refuse_if_followed(user_id, address, but=None)
        checked = await self._obtain(user_id, address)
        error = checked.error
        is_down = isinstance(error, FeedFetchError) and not error.is_permanent
        if error and not (even_if_dead or (even_if_down and is_down)):
            raise error

        def create(connection: Connection) -> tuple[int, Run | None]:
            self._prepare_to_join(connection, user_id, checked.feed_id, address)
            created = self._create(connection, user_id, checked.feed_id, new, checked.texts)
            if also:
                also(connection, error)
            return created

        subscription_id, run = await self._db.write_patiently(create)
        await self._settling.complete(run)
        return subscription_id

    async def follow(self, user_id: int, typed: str) -> int:
        """For apps that offer no choice: a page stands for its first feed, and following twice is fine."""
        try:
            try:
                return await self.subscribe(user_id, NewSubscription(typed))
            except InvalidFeedError:
                found = await self._discovery.discover(user_id, typed)
                return await self.subscribe(user_id, NewSubscription(found.feeds[0].url))
        except FeedExistsError as error:
            return error.subscription_id

    async def change_address(
        self,
        user_id: int,
        subscription_id: int,
        url: str | UnsetType,
        credentials: Credentials | UnsetType | None,
    ) -> None:
        """Moves only this user's subscription, and only if the new address gives a feed."""
        these = {"user_id": user_id, "subscription_id": subscription_id}
        old = await self._db.read(lambda connection: connection.first(_FEED_OF, **these))
        if old is None:
            raise FeedNotFoundError
        if old.is_local:
            if url in (UNSET, old.url) and not credentials:
                return
            raise InvalidFieldError(
                "feed_url", "Leafpost fills this feed itself, so it has no address to change."
            )
        address = address_of(user_id, old.url if url is UNSET else url, credentials or None)
        if credentials is UNSET and not address.credentials:
            if address.url == old.url:
                return
            if origin_of(address.url) == origin_of(old.url):
                address = address_of(user_id, address.url, self._sources.credentials_of(old))
        await self._refuse_if_followed(user_id, address, but=subscription_id)
        checked = await self._obtain(user_id, address)
        if checked.error:
            raise checked.error

        def move(connection: Connection) -> Run | None:
            self._prepare_to_join(connection, user_id, checked.feed_id, address)
            subscription = connection.first(_OWN, **these)
            if subscription is None:
                raise FeedNotFoundError
            if subscription.feed_id == checked.feed_id:
                return None
            return self._moves.move(connection, subscription, checked.feed_id)

        await self._settling.complete(await self._db.write(move))

    async def _refuse_if_followed(self, user_id: int, address: Address, but: int | None) -> None:
        keys = [address_key(address.url, owner_id) for owner_id in (None, user_id)]
        found = await self._db.read(
            lambda connection: connection.scalars(_FOLLOWED_AT, user_id=user_id, keys=keys)
        )
        if others := set(found) - {but}:
            raise FeedExistsError(min(others))

    async def _obtain(self, user_id: int, address: Address) -> Checked:
        checked = await self._feed_at(user_id, address)
        if checked.replaced_by:
            return await self._feed_at(user_id, address._replace(url=checked.replaced_by))
        return checked

    async def _feed_at(self, user_id: int, address: Address) -> Checked:
        """A feed that others follow is taken as it is stored; any other is checked first."""
        for _ in range(int(_BUSY_PATIENCE_SECONDS / _BUSY_RETRY_SECONDS)):
            known = await self._db.read(lambda connection: connection.first(BY_KEY, key=address.key))
            if known and self._is_up_to_date(known):
                return Checked(known.id)
            if feed := await self._sources.lease_address(address):
                if feed.document_hash is None:
                    feed = feed._replace(etag=None, last_modified=None)
                with self._sources.leases.holding([feed.id]):
                    answer = self._discovery.take_answer(user_id, address)
                    checked = await self._checker.check(
                        feed, answer=answer, credentials=address.credentials, wants_texts=True
                    )
                    if checked.error or checked.is_unchanged:
                        await self._health.flush()
                return checked
            await asyncio.sleep(_BUSY_RETRY_SECONDS)
        raise FeedBusyError

    def _is_up_to_date(self, feed: Row) -> bool:
        if feed.owner_id or feed.document_hash is None:
            return False
        return bool(feed.is_followed or (not feed.error and feed.succeeded_at > self._clock() - MINUTE))

    def _prepare_to_join(self, connection: Connection, user_id: int, feed_id: int, address: Address) -> None:
        lock_feeds(connection, (feed_id,))
        lock_users(connection, (user_id,))
        # Only now, so that a mistyped password replaces none that works.
        if address.credentials:
            self._sources.seal(connection, feed_id, address.credentials)

    def _create(
        self, connection: Connection, user_id: int, feed_id: int, new: NewSubscription, texts: dict[int, str]
    ) -> tuple[int, Run | None]:
        # A name that only repeats the feed's own would stop it from following the feed.
        name = None if connection.scalar(_TITLE, feed_id=feed_id) == new.name else new.name
        options = {
            "category_id": new.category_id,
            "name": name,
            "full_text": new.full_text,
            "selector": new.selector,
        }
        check_category(connection, user_id, new.category_id)
        old = connection.first(OF_USER_AND_FEED, user_id=user_id, feed_id=feed_id)
        if old and old.removed_at is None:
            raise FeedExistsError(old.id)
        if old:
            connection.run(_REVIVE, subscription_id=old.id, **options)
        subscription: Row = old or connection.first(
            _INSERT, user_id=user_id, feed_id=feed_id, created_at=self._clock(), **options
        )
        announce_feeds(connection, self._publisher, user_id, [subscription.id])
        self._moves.catch_up(connection, subscription, texts=texts)
        return subscription.id, self._settling.record(connection, user_id, [old.id] if old else [])
