"""Asking hubs to start, renew and end subscriptions. A request counts as failed until its hub verifies it."""

import asyncio
import logging
from urllib.parse import urlencode

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import DAY, MINUTE, Clock
from leafpost.domain.events import FeedsChanged, StoredEvent
from leafpost.domain.protocols import Packer, Publisher
from leafpost.features.websub.planning import Planning
from leafpost.features.websub.reach import is_public
from leafpost.features.websub.records import CALLBACK_PATH, THIS_SUBSCRIPTION, secrets_of
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.infra.fetch import Fetcher, FetchError
from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.guard import Reach, reach_of
from leafpost.infra.tasks import Tasks
from leafpost.schema.websub import hub_subscriptions as hubs

log = logging.getLogger(__name__)

_LEASE_ASKED = 10 * DAY
_FIRST_WAIT, _LONGEST_WAIT = 5 * MINUTE, DAY
_TRIES_TO_LEAVE = 3
_HUBS_AT_ONCE = 8
_MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 307, 308)
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}

_IS_DUE = hubs.c.due_at <= bindparam("now")
_OF_HUB = hubs.c.hub_url == bindparam("hub")
_DUE_HUBS = select(hubs.c.hub_url).where(_IS_DUE).distinct()
_NEXT = (
    select(hubs).where(_IS_DUE, _OF_HUB).order_by(hubs.c.due_at).limit(1).with_for_update(skip_locked=True)
)
_TRY = (
    update(hubs).where(THIS_SUBSCRIPTION).values(is_pending=True, is_denied=False, **bound("tries", "due_at"))
)
_HOLD = update(hubs).where(_OF_HUB, hubs.c.due_at < bindparam("until")).values(due_at=bindparam("until"))
_FORGET = delete(hubs).where(THIS_SUBSCRIPTION)


class HubRequests:
    def __init__(
        self,
        db: Database,
        fetcher: Fetcher,
        packer: Packer,
        planning: Planning,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._fetcher = fetcher
        self._packer = packer
        self._planning = planning
        self._clock = clock
        self._tasks = Tasks("asking a hub")
        self._slots = asyncio.Semaphore(_HUBS_AT_ONCE)
        self._busy_hubs: set[str] = set()
        self._changed_users: set[int] = set()
        self.has_news = asyncio.Event()
        publisher.subscribe(self._on_event)

    async def plan_all(self) -> None:
        """For what no event tells of, such as a feed that has begun to name a hub."""
        await self._planning.bring_in_step()

    async def send_due(self) -> None:
        """Only starts them, one at a time for each hub, so that a dead hub delays no other."""
        if user_ids := list(self._changed_users):
            self._changed_users.clear()
            await self._planning.bring_in_step(user_ids)
        now = self._clock()
        due = await self._db.read(lambda connection: connection.scalars(_DUE_HUBS, now=now))
        for hub_url in set(due) - self._busy_hubs:
            self._busy_hubs.add(hub_url)
            self._tasks.start(self._send_to(hub_url))

    async def wait(self) -> None:
        await self._tasks.wait()

    async def close(self) -> None:
        await self._tasks.close()

    def _on_event(self, event: StoredEvent) -> None:
        if event.subject == FeedsChanged.subject:
            self._changed_users.add(event.user_id)
            self.has_news.set()

    async def _send_to(self, hub_url: str) -> None:
        try:
            while True:
                async with self._slots:
                    subscription = await self._db.write_bulk(self._claim, hub_url)
                    if subscription is None:
                        return
                    await self._ask(subscription)
        finally:
            self._busy_hubs.remove(hub_url)

    def _claim(self, connection: Connection, hub_url: str) -> Row | None:
        """Putting off its next try is what keeps other workers from it, and what outlives a crash."""
        now = self._clock()
        while row := connection.first(_NEXT, hub=hub_url, now=now):
            if row.feed_id is None and (row.is_denied or row.tries >= _TRIES_TO_LEAVE):
                connection.run(_FORGET, subscription_id=row.id)
                continue
            wait = min(_FIRST_WAIT << min(row.tries, 20), _LONGEST_WAIT)
            connection.run(_TRY, subscription_id=row.id, tries=row.tries + 1, due_at=now + wait)
            break
        return row

    async def _ask(self, subscription: Row) -> None:
        try:
            await self._post(Address.parse(subscription.hub_url), subscription)
        except SealedValueError:
            # The keys were lost, so the feed starts afresh with a new callback.
            await self._db.write(lambda connection: connection.run(_FORGET, subscription_id=subscription.id))
        except FetchError as error:
            log.warning("a hub failed", extra={"feed": subscription.feed_id, "error": error.message})
            if error.retry_after:
                hold = {"hub": subscription.hub_url, "until": self._clock() + error.retry_after}
                await self._db.write(lambda connection: connection.run(_HOLD, **hold))

    async def _post(self, hub: Address, subscription: Row) -> None:
        form = self._form(subscription)
        for _ in range(_MOST_REDIRECTS + 1):
            if not is_public(subscription.base_url) and not await self._is_private(hub):
                return
            receipt = await self._fetcher.post(str(hub.url), form, _FORM)
            if receipt.status not in _REDIRECTS or not receipt.headers.get("Location"):
                break
            previous, hub = hub, hub.follow(receipt.headers["Location"])
            if hub.is_secure < previous.is_secure:  # The form holds the secret.
                break
        receipt.check()

    async def _is_private(self, hub: Address) -> bool:
        addresses = await self._fetcher.resolver.allowed_addresses(hub.host)
        return all(reach_of(address) is Reach.PRIVATE for address in addresses)

    def _form(self, subscription: Row) -> bytes:
        secrets = secrets_of(self._packer, subscription)
        form = {
            "hub.mode": "unsubscribe" if subscription.feed_id is None else "subscribe",
            "hub.topic": subscription.topic_url,
            "hub.callback": f"{subscription.base_url}{CALLBACK_PATH}/{secrets.token}",
        }
        if subscription.feed_id is not None:
            form |= {"hub.secret": secrets.signing_key, "hub.lease_seconds": _LEASE_ASKED}
        return urlencode(form).encode()
