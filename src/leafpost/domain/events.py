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
    ids: list[int]
    read_ids: list[int]
    """Those of them that arrive read."""


class MarkedArticle(Struct):
    id: int
    is_read: bool
    is_favorite: bool
    is_saved: bool
    is_archived: bool


class ArticlesMarked(Event):
    subject: ClassVar[str] = "articles.marked"
    articles: list[MarkedArticle]


class ArticleMarks(Struct):
    ids: list[int]
    is_read: bool
    is_favorite: bool
    is_saved: bool
    is_archived: bool


class ArticlePlaces(Struct):
    ids: list[int]
    feed_id: int | None
    category_id: int | None
    label_ids: tuple[int, ...]


class ArticlesChanged(Event):
    """One chunk of a change to many. Articles that are alike share an entry, to keep it small."""

    subject: ClassVar[str] = "articles.changed"
    marks: list[ArticleMarks] = []
    places: list[ArticlePlaces] = []
    deleted: list[int] = []


class ArticleUpdated(Event):
    """Its text, title, labels or highlights changed, or the fetching of its page moved on."""

    subject: ClassVar[str] = "article.updated"
    id: int
    is_read: bool
    is_favorite: bool
    is_saved: bool
    is_archived: bool
    feed_id: int | None
    category_id: int | None
    label_ids: tuple[int, ...]
    title: str
    page_status: Literal["pending", "failed"] | None
    highlight_count: int


class LabelState(Struct):
    id: int
    name: str
    color: str
    description: str
    position: int
    share_status: str


class LabelsChanged(Event):
    subject: ClassVar[str] = "labels.changed"
    labels: list[LabelState] = []
    deleted: list[int] = []


class FeedState(Struct):
    """With no address and no error's message: either may hold a key."""

    id: int
    name: str
    host: str
    category_id: int | None
    is_active: bool
    full_text: str
    selector: str | None
    favicon_hash: str | None
    is_local: bool
    is_pushed: bool
    last_error_code: str | None


class CategoryState(Struct):
    id: int
    name: str


class FeedsChanged(Event):
    subject: ClassVar[str] = "feeds.changed"
    feeds: list[FeedState] = []
    deleted: list[int] = []
    categories: list[CategoryState] = []
    deleted_categories: list[int] = []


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
