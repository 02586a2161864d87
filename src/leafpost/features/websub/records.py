"""What the parts of WebSub share: when a subscription stands, and its secrets."""

import msgspec
from msgspec import Struct
from sqlalchemy import and_, bindparam

from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection, Row
from leafpost.schema.feeds import feeds
from leafpost.schema.websub import hub_subscriptions

CALLBACK_PATH = "/websub"

THIS_SUBSCRIPTION = hub_subscriptions.c.id == bindparam("subscription_id")
# A feed that has moved without being read at its new address has no hash, and its hub is the old one's word.
HAS_HUB = and_(feeds.c.hub_url.is_not(None), feeds.c.owner_id.is_(None), feeds.c.document_hash.is_not(None))
# Only the hub that a feed names today may write into it.
IS_NAMED = and_(
    feeds.c.id == hub_subscriptions.c.feed_id,
    feeds.c.hub_url == hub_subscriptions.c.hub_url,
    feeds.c.topic_url == hub_subscriptions.c.topic_url,
    HAS_HUB,
)


def is_its_own_topic(feed_url: str, topic_url: str) -> bool:
    """If not, the feed may be a filtered or enriched copy that kept the original's links.

    A push is then only a sign to fetch, and polling keeps its usual rate, since the copy may lag.
    """
    return feed_url == topic_url


class Secrets(Struct, frozen=True):
    token: str
    """Ends the callback's address."""
    signing_key: str

    def sealed(self, connection: Connection, packer: Packer, subscription_id: int) -> bytes:
        return packer.pack(
            connection, hub_subscriptions.c.secrets, subscription_id, msgspec.json.encode(self)
        )


def secrets_of(packer: Packer, subscription: Row) -> Secrets:
    opened = packer.unpack(hub_subscriptions.c.secrets, subscription.id, subscription.secrets)
    return msgspec.json.decode(opened, type=Secrets)
