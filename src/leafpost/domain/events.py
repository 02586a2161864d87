"""What happened to a user's data. An event carries the new state, so receiving it twice is harmless."""

from typing import Any, ClassVar, Literal

from msgspec import Struct


class Event(Struct):
    subject: ClassVar[str]


class StoredEvent(Struct, frozen=True):
    id: int
    user_id: int
    subject: str
    payload: str
    """The event as JSON."""


class ArticlesAdded(Event):
    subject: ClassVar[str] = "articles.added"
    feed_id: int
    category_id: int | None
    count: int
    unread: int
    max_id: int


class MarkedArticle(Struct):
    id: int
    is_read: bool
    is_favorite: bool
    is_saved: bool
    is_archived: bool


class ArticlesMarked(Event):
    subject: ClassVar[str] = "articles.marked"
    articles: list[MarkedArticle]


class ArticlesChanged(Event):
    """Too many articles changed to list them."""

    subject: ClassVar[str] = "articles.changed"


class ArticleUpdated(Event):
    """Its text, title, labels or highlights changed, or the fetching of its page moved on."""

    subject: ClassVar[str] = "article.updated"
    id: int


class LabelsChanged(Event):
    subject: ClassVar[str] = "labels.changed"


class FeedsChanged(Event):
    subject: ClassVar[str] = "feeds.changed"


class JobProgress(Event):
    subject: ClassVar[str] = "job.progress"
    job: Any


class ModuleChanged(Event):
    subject: ClassVar[str] = "module.changed"
    module: Any


class UserView(Struct, frozen=True):
    """What may be told of an account outside the database: no password, token or e-mail address."""

    id: int
    public_id: str
    username: str
    """Empty once deleted."""
    is_admin: bool
    status: Literal["active", "banned", "deleted"]
    revision: int


class UserChanged(Event):
    subject: ClassVar[str] = "user.changed"
    user: UserView
