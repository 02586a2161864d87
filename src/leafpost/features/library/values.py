"""What the library gives and takes."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from leafpost.domain.errors import NotFoundError
from leafpost.formats.feeds.model import Enclosure
from leafpost.formats.pages.model import Kind
from leafpost.formats.search.snippets import Span

Filter = Literal["all", "unread", "read", "favorites", "saved", "archived"]
Order = Literal["newest", "oldest", "quiet"]
SearchOrder = Literal["newest", "oldest", "relevance"]


class CategoryRef(Struct):
    id: int
    name: str


class FeedRef(Struct):
    id: int
    name: str
    category: CategoryRef | None
    site_url: str | None
    is_followed: bool
    """False for a kept article of a feed that was left."""


class Article(Struct):
    """An article as one user has it. Its id is the link's."""

    id: int
    title: str
    url: str | None
    author: str | None
    published_at: datetime | None
    discovered_at: datetime
    updated_at: datetime
    summary: str
    tags: list[str]
    image_url: str | None
    is_read: bool
    is_favorite: bool
    is_saved: bool
    is_archived: bool
    saved_at: datetime | None
    archived_at: datetime | None
    labels: list[str]
    highlight_count: int
    kind: Kind
    page_status: Literal["pending", "failed"] | None
    page_error: str | None
    reading_minutes: int
    position: float
    position_anchor: int
    """The paragraph of that position, if an app has told us."""
    language: str | None
    enclosures: list[Enclosure]
    feed: FeedRef | None


class Particulars(Struct):
    """What `Article` rounds off or leaves out."""

    listed_at: datetime
    """The date by which lists are sorted."""
    reading_minutes: float
    feed_icon_hash: str | None


class Highlight(Struct):
    id: int
    article_id: int
    quote: str
    """Empty for a note on the whole article."""
    prefix: str
    suffix: str
    note: str
    color: str
    ranges: list[dict[str, Any]]
    """Another app's own anchor, kept for it."""
    created_at: datetime
    updated_at: datetime


class FullArticle(Article, kw_only=True):
    content: str
    is_full_page: bool
    has_feed_text: bool
    highlights: list[Highlight]


class FoundArticle(Article, kw_only=True):
    marked_title: list[Span]
    snippet: list[Span]


class Selection(Struct, frozen=True):
    """Which of a user's articles. `feed_id` is a subscription's id, as everywhere outside."""

    filter: Filter = "all"
    feed_id: int | None = None
    category_id: int | None = None
    is_uncategorized: bool = False
    max_id: int | None = None
    after_id: int | None = None
    older_than: int | None = None
    label_id: int | None = None
    arrived_until: int | None = None
    is_unfollowed: bool = False
    """Saved by hand, or kept from a feed that was left."""


class Paging(Struct, frozen=True):
    """By cursor if there is one, or else by number."""

    per_page: int = 25
    page: int = 1
    cursor: str | None = None


class Pagination(Struct):
    page: int
    per_page: int
    total_items: int
    total_pages: int
    next_cursor: str | None
    max_id: int
    """The newest arrival. Given back, it keeps later ones out of a list or a mark-all-read."""


class ArticleNotFoundError(NotFoundError):
    code = "ARTICLE_NOT_FOUND"
    message = "There is no such article."


class FeedNotFoundError(NotFoundError):
    code = "FEED_NOT_FOUND"
    message = "There is no such feed."


class LabelNotFoundError(NotFoundError):
    code = "LABEL_NOT_FOUND"
    message = "There is no such label."


class CategoryNotFoundError(NotFoundError):
    code = "CATEGORY_NOT_FOUND"
    message = "There is no such category."
