"""Feed readers' APIs need every item to be in a listed feed. One made-up feed takes those that are not."""

from leafpost.features.catalogue import Features
from leafpost.features.library.criteria import Criteria, Place, State
from leafpost.features.library.values import Article

FEED_ID = 2**31 - 1
TITLE = "Saved pages"


def group_of(feed_id: int) -> State | Place:
    return "unfollowed" if feed_id == FEED_ID else Place("feed", feed_id)


def feed_id_of(article: Article) -> int:
    return article.feed.id if article.feed and article.feed.is_followed else FEED_ID


async def is_listed(features: Features, user_id: int) -> bool:
    return bool(await features.syncing.ids(user_id, Criteria(within=("unfollowed",)), limit=1))
