"""Who sends a user newsletters, and the ways to stop and to start again."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam, select, update

from leafpost.domain.clock import Clock, moment, optional_moment
from leafpost.domain.errors import ConflictError, NotFoundError, RemoteError
from leafpost.domain.names import sort_key
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.editing import Edit, Editing
from leafpost.features.feeds.local import ensure_local_feed
from leafpost.features.feeds.restoring import restore_subscription
from leafpost.features.library.settling import Settling
from leafpost.features.library.values import FeedNotFoundError
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.infra.fetch import Fetcher
from leafpost.infra.jobs import Run
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.newsletters import newsletter_senders as senders

_ONE_CLICK = b"List-Unsubscribe=One-Click"

_FOLLOWED = (
    select(feeds.c.url, *subscriptions.c["id", "removed_at"])
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.user_id == bindparam("user_id"), feeds.c.is_local)
    .subquery()
)
OWN_SENDERS = (
    select(senders, _FOLLOWED.c.id.label("feed_id"), _FOLLOWED.c.removed_at)
    .outerjoin_from(senders, _FOLLOWED, _FOLLOWED.c.url == senders.c.feed_url)
    .where(senders.c.user_id == bindparam("user_id"))
)
_IS_THIS = senders.c.id == bindparam("sender_id")
_ONE = OWN_SENDERS.where(_IS_THIS)
_OF_FEED = OWN_SENDERS.where(_FOLLOWED.c.id == bindparam("feed_id"))
_OWN_FEED = select(subscriptions.c.id).where(
    subscriptions.c.id == bindparam("feed_id"), subscriptions.c.user_id == bindparam("user_id")
)
_NOTE_UNSUBSCRIBED = update(senders).where(_IS_THIS).values(bound("unsubscribed_at"))
_FORGET_REFUSALS = update(senders).where(_IS_THIS).values(refused=0)


class NewsletterSender(Struct):
    id: int
    name: str
    address: str
    feed_id: int | None
    """None once its user has left the feed. Its mail is then refused."""
    last_mail_at: datetime
    refused: int
    unsubscribe_url: str | None
    unsubscribe_mailto: str | None
    is_one_click: bool
    """Whether this server can unsubscribe. If not, the user opens the link or writes the mail."""
    unsubscribed_at: datetime | None


class SenderNotFoundError(NotFoundError):
    code = "NEWSLETTER_SENDER_NOT_FOUND"
    message = "There is no such sender."


class NoOneClickError(ConflictError):
    code = "NO_ONE_CLICK_UNSUBSCRIBE"
    message = "This sender offers no one-click unsubscribe."


class UnsubscribeRefusedError(RemoteError):
    code = "UNSUBSCRIBE_REFUSED"


class Senders:
    def __init__(
        self,
        db: Database,
        fetcher: Fetcher,
        editing: Editing,
        settling: Settling,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._fetcher = fetcher
        self._editing = editing
        self._settling = settling
        self._publisher = publisher
        self._clock = clock

    async def of_user(self, user_id: int, feed_id: int | None = None) -> list[NewsletterSender]:
        def load(connection: Connection) -> list[NewsletterSender]:
            if feed_id and not connection.scalar(_OWN_FEED, user_id=user_id, feed_id=feed_id):
                raise FeedNotFoundError
            rows = connection.all(_OF_FEED if feed_id else OWN_SENDERS, user_id=user_id, feed_id=feed_id)
            return sorted(map(_sender, rows), key=lambda sender: sort_key(sender.name))

        return await self._db.scan(load)

    async def unsubscribe(self, user_id: int, sender_id: int) -> NewsletterSender:
        """Asks the sender to stop, by RFC 8058. The feed stays, with what it has."""
        sender = await self._db.scan(_load, user_id, sender_id)
        if not (sender.is_one_click and sender.unsubscribe_url):
            raise NoOneClickError
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        receipt = await self._fetcher.post(sender.unsubscribe_url, _ONE_CLICK, headers)
        # The RFC forbids redirects, so one may as well lead to a sign-in page as to a farewell.
        if not 200 <= receipt.status < 300:
            raise UnsubscribeRefusedError(f"The sender did not confirm (HTTP {receipt.status}).")

        def note(connection: Connection) -> Row:
            connection.run(_NOTE_UNSUBSCRIBED, sender_id=sender_id, unsubscribed_at=self._clock())
            return _load(connection, user_id, sender_id)

        return _sender(await self._db.write(note))

    async def follow(self, user_id: int, sender_id: int) -> NewsletterSender:
        """Takes mail from a sender that was left again."""
        sender = await self._db.scan(_load, user_id, sender_id)
        # While Undo is still offered, that also brings what came meanwhile.
        with suppress(FeedNotFoundError):
            await self._editing.restore(user_id, [sender.feed_id] if sender.feed_id else [])
        await self._settling.complete(await self._db.write(self._subscribe, user_id, sender))
        return _sender(await self._db.scan(_load, user_id, sender_id))

    def _subscribe(self, connection: Connection, user_id: int, sender: Row) -> Run | None:
        now, options = self._clock(), Edit(None, None, None, True, "never", None)
        ensure_local_feed(connection, user_id, sender.feed_url, sender.name, now)
        key, outcome = restore_subscription(
            connection, user_id, sender.feed_url, options, now, is_private=True, is_subscribed=True
        )
        connection.run(_FORGET_REFUSALS, sender_id=sender.id)
        announce_feeds(connection, self._publisher, user_id, [key])
        return self._settling.record(connection, user_id, [key] if outcome == "revived" else [])


def _load(connection: Connection, user_id: int, sender_id: int) -> Row:
    if row := connection.first(_ONE, user_id=user_id, sender_id=sender_id):
        return row
    raise SenderNotFoundError


def _sender(row: Row) -> NewsletterSender:
    return NewsletterSender(
        row.id,
        row.name,
        row.address,
        row.feed_id if row.removed_at is None else None,
        moment(row.last_mail_at),
        row.refused,
        row.unsubscribe_url,
        row.unsubscribe_mailto,
        bool(row.is_one_click),
        optional_moment(row.unsubscribed_at),
    )
