"""Feed readers' APIs need every item to be in a listed feed. One made-up feed takes those that are not."""

from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.library.syncing import Criteria
from leafpost.features.library.values import Article
from leafpost.features.saving.changes import Change

FEED_ID = 2**31 - 1
TITLE = "Saved pages"
CRITERIA = Criteria(within=("unfollowed",))


def feed_id_of(article: Article) -> int:
    return article.feed.id if article.feed and article.feed.is_followed else FEED_ID


async def is_listed(features: Features, user_id: int) -> bool:
    return bool(await features.syncing.ids(user_id, CRITERIA, limit=1))


async def mark_read(features: Features, user_id: int, until: int | None) -> None:
    ids = await features.syncing.ids(user_id, Criteria(within=("unfollowed", "unread"), arrived_until=until))
    await features.changes.apply(user_id, ids, Change(Marks(is_read=True)))
