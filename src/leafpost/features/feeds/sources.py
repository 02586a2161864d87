"""The feeds themselves: their addresses, credentials, leases and current items."""

import hashlib
import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import structs
from sqlalchemy import bindparam, exists, func, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.protocols import Packer
from leafpost.features.feeds.pushed import CAN_WAIT
from leafpost.formats.urls import InvalidAddressError, feed_address, split_credentials
from leafpost.infra.db import Connection, Database, Row, among, bound, upsert
from leafpost.infra.fetch import Credentials
from leafpost.infra.leases import Leases
from leafpost.schema.feeds import POLLED, current_items, feeds, subscriptions

_PAIR = struct.Struct("<qq")

IS_FOLLOWED = exists().where(
    subscriptions.c.feed_id == feeds.c.id, subscriptions.c.is_active, subscriptions.c.removed_at.is_(None)
)
THIS_FEED = feeds.c.id == bindparam("feed_id")
BY_KEY = select(feeds, IS_FOLLOWED.label("is_followed")).where(feeds.c.address_key == bindparam("key"))

IS_OVERDUE = (feeds.c.next_check_at <= bindparam("now")) & POLLED
IS_DUE = IS_OVERDUE & ~CAN_WAIT & IS_FOLLOWED
_DUE = (
    select(feeds.c.id, feeds.c.host, (feeds.c.lease_until >= bindparam("now")).label("is_leased"))
    .where(IS_DUE, ~among(feeds.c.host, "but_hosts"))
    .order_by(feeds.c.next_check_at)
    .limit(bindparam("limit"))
)
_LOCK = (
    select(feeds.c.id).where(among(feeds.c.id, "ids")).order_by(feeds.c.id).with_for_update(key_share=True)
)
_LOCK_FREE = _LOCK.where(feeds.c.lease_until < bindparam("now"))
# All the feeds of a host are held together, so any one of them knows until when.
_HOST_HELD_UNTIL = select(feeds.c.held_until).where(feeds.c.host == bindparam("host")).limit(1)
_CREATE = upsert(
    lambda insert: (
        insert(feeds)
        .values(bound("address_key", "url", "host", "owner_id", "created_at"))
        .values(held_until=func.coalesce(_HOST_HELD_UNTIL.correlate(None).scalar_subquery(), 0))
        .on_conflict_do_nothing()
    )
)
_SEAL = update(feeds).where(THIS_FEED).values(bound("credentials"))
_CURRENT = select(current_items.c.packed).where(current_items.c.feed_id == bindparam("feed_id"))
_CURRENT_OF_MANY = select(current_items.c.packed).where(among(current_items.c.feed_id, "ids"))
_STORE_CURRENT = upsert(
    lambda insert: (
        insert(current_items)
        .values(bound("feed_id", "packed"))
        .on_conflict_do_update(index_elements=["feed_id"], set_=bound("packed"))
    )
)


class Address(NamedTuple):
    """A feed with credentials is its subscriber's alone; any other is shared."""

    url: str
    credentials: Credentials | None
    owner_id: int | None

    @property
    def key(self) -> str:
        return address_key(self.url, self.owner_id)


def clean_url(typed: str, field: str) -> str:
    try:
        return feed_address(typed)
    except InvalidAddressError as error:
        raise InvalidFieldError(field, error.message) from error


def address_of(user_id: int, typed: str, credentials: Credentials | None, field: str = "feed_url") -> Address:
    url, username, password = split_credentials(clean_url(typed, field))
    if (username or password) and not (credentials and credentials.username):
        credentials = structs.replace(
            credentials or Credentials(), username=username or "", password=password
        )
    if credentials is None or not any(structs.astuple(credentials)):
        return Address(url, None, None)
    credentials.check()
    return Address(url, credentials, user_id)


def address_key(url: str, owner_id: int | None) -> str:
    return hashlib.sha256(f"{owner_id} {url}".encode()).hexdigest()[:32]


def host_of(url: str) -> str:
    return urlsplit(url).netloc


def lock_feeds(connection: Connection, feed_ids: Iterable[int]) -> None:
    """Wait for whatever is being stored for these feeds. Call it before `lock_users`, as ingest does."""
    if connection.dialect == "postgresql":
        connection.run_each(_LOCK, [{"ids": list(feed_ids)}])


def create_feed(connection: Connection, address: Address, now: int) -> None:
    """Unless it is there already."""
    values = {"url": address.url, "host": host_of(address.url), "owner_id": address.owner_id}
    connection.run(_CREATE, address_key=address.key, created_at=now, **values)


class Sources:
    def __init__(self, db: Database, packer: Packer, clock: Clock) -> None:
        self._db = db
        self._packer = packer
        self._clock = clock
        self.leases = Leases(db, feeds, clock)
        self._take = self.leases.taking(select(feeds.c.id).where(among(feeds.c.id, "ids"))).returning(feeds)
        by_key = select(feeds.c.id).where(feeds.c.address_key == bindparam("key"))
        self._take_by_key = self.leases.taking(by_key).returning(feeds)
        still_due = select(feeds.c.id).where(among(feeds.c.id, "ids"), IS_DUE)
        self._take_due = self.leases.taking(still_due).returning(feeds)

    async def lease(self, feed_ids: list[int]) -> list[Row]:
        """Those of the feeds that nobody else is working on."""

        def lease(connection: Connection) -> list[Row]:
            times = self.leases.times()
            if (
                connection.dialect == "postgresql"
            ):  # Or a row locked for a moment would pass for a leased one.
                connection.all(_LOCK_FREE, ids=feed_ids, **times)
            return connection.all(self._take, ids=feed_ids, **times)

        return await self._db.write(lease)

    async def longest_due(self, limit: int, but_hosts: list[str]) -> list[Row]:
        """Each feed's `id` and `host`, and whether it `is_leased`."""
        return await self._db.scan(
            lambda connection: connection.all(_DUE, limit=limit, but_hosts=but_hosts, now=self._clock())
        )

    async def lease_due(self, feed_ids: list[int]) -> list[Row]:
        """Those of the feeds that are still due, and free."""
        return await self._db.write_bulk(
            lambda connection: connection.all(self._take_due, ids=feed_ids, **self.leases.times())
        )

    async def lease_address(self, address: Address) -> Row | None:
        """Creates the feed if it is new. One that nobody comes to follow is swept a day later."""

        def lease(connection: Connection) -> Row | None:
            create_feed(connection, address, self._clock())
            return connection.first(self._take_by_key, key=address.key, **self.leases.times())

        return await self._db.write_patiently(lease)

    def seal(self, connection: Connection, feed_id: int, credentials: Credentials) -> None:
        sealed = self._packer.pack(connection, feeds.c.credentials, feed_id, msgspec.json.encode(credentials))
        connection.run(_SEAL, feed_id=feed_id, credentials=sealed)

    def credentials_of(self, feed: Row) -> Credentials | None:
        if feed.credentials is None:
            return None
        opened = self._packer.unpack(feeds.c.credentials, feed.id, feed.credentials)
        return msgspec.json.decode(opened, type=Credentials)


def load_current_items(connection: Connection, feed_id: int) -> dict[int, int]:
    """Article ids by fingerprint."""
    return dict(_PAIR.iter_unpack(connection.scalar(_CURRENT, feed_id=feed_id) or b""))


def current_article_ids(connection: Connection, feed_ids: Iterable[int]) -> set[int]:
    packed = connection.scalars(_CURRENT_OF_MANY, ids=list(feed_ids))
    return {article_id for items in packed for _, article_id in _PAIR.iter_unpack(items)}


def store_current_items(connection: Connection, feed_id: int, items: Mapping[int, int]) -> None:
    connection.run(
        _STORE_CURRENT, feed_id=feed_id, packed=b"".join(_PAIR.pack(*pair) for pair in items.items())
    )
