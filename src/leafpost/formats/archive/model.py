"""The members of the ZIP and what they hold. Nothing in them is a database's id."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from leafpost.formats.feeds.model import Enclosure
from leafpost.formats.pages.model import Kind
from leafpost.formats.privacy import Privacy

FORMAT, VERSION = "leafpost", 1

MANIFEST = "leafpost.json"
PROFILE = "profile.json"
MODULES = "modules.jsonl"
FOLDERS = "folders.jsonl"
SUBSCRIPTIONS = "subscriptions.jsonl"
OPML = "subscriptions.opml"
LABELS = "labels.jsonl"
DESTINATIONS = "destinations.jsonl"
ARTICLES = "articles.jsonl"
FILES = "files/"

Moment = Annotated[datetime, Meta(tz=True)]
View = dict[str, Any]
"""How the web app shows a list."""

_FEW = Meta(max_length=2_000)
_LATEST = int(datetime(9999, 12, 31, tzinfo=UTC).timestamp())
_EARLIEST = int(datetime(1, 1, 2, tzinfo=UTC).timestamp())


class Manifest(Struct):
    format: str
    version: int
    exported_at: Moment | None = None


class Profile(Struct):
    username: str = ""
    email: str | None = None
    digest_frequency: Literal["never", "daily", "weekly", "monthly"] = "never"


class ArchivedModule(Struct):
    name: str
    is_enabled: bool = True
    config: dict[str, Any] = {}


class ArchivedFolder(Struct):
    name: str
    view: View = {}


class ArchivedShare(Struct):
    """Its address is a secret, and stays behind."""

    shows_highlights: bool = False
    shows_notes: bool = False


class ArchivedLabel(Struct):
    name: str
    color: str
    description: str = ""
    view: View = {}
    share: ArchivedShare | None = None


class ArchivedSubscription(Struct):
    url: str
    name: str
    folder: str | None = None
    icon: str | None = None
    is_subscribed: bool = True
    """If not, it is only here as the source of articles that were kept."""
    is_active: bool = True
    full_text: Literal["auto", "always", "never"] = "auto"
    selector: str | None = None
    needs_credentials: bool = False
    notifies: bool = False
    view: View = {}


class ArchivedDestination(Struct):
    kind: Literal["ntfy", "webhook"]
    name: str
    host: str


class Text(Struct, omit_defaults=True):
    url: str | None = None
    title: str = ""
    author: str | None = None
    published_at: Moment | None = None
    language: str | None = None
    image_url: str | None = None
    tags: list[str] = []
    enclosures: list[Enclosure] = []
    summary: str = ""
    kind: Kind = "article"
    is_page: bool = False
    content: str = ""


class ArchivedHighlight(Struct, omit_defaults=True, kw_only=True):
    quote: str = ""
    prefix: str = ""
    suffix: str = ""
    note: str = ""
    color: str
    ranges: list[dict[str, Any]] = []
    created_at: Moment
    updated_at: Moment


class ArchivedSummary(Struct):
    text: str
    model: str
    source_hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}$")]
    created_at: Moment
    is_partial: bool = False
    is_cut_off: bool = False


class ArchivedArticle(Struct, omit_defaults=True, kw_only=True):
    feed: str | None = None
    """A subscription's address. A page that was saved by hand has none."""
    guid: str | None = None
    discovered_at: Moment
    sort_at: Moment
    is_read: bool = False
    is_favorite: bool = False
    saved_at: Moment | None = None
    archived_at: Moment | None = None
    position: Annotated[float, Meta(ge=0, le=1)] = 0.0
    position_anchor: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    has_own_title: bool = False
    awaits_page: bool = False
    privacy: Privacy | None = None
    generated_summary: ArchivedSummary | None = None
    labels: Annotated[list[str], _FEW] = []
    highlights: Annotated[list[ArchivedHighlight], _FEW] = []
    files: Annotated[dict[str, str], _FEW] = {}
    """The member that holds each stored image, PDF or attachment, by the address that it came from."""
    text: Text
    feed_text: Text | None = None
    """The feed's own item, where `text` is something else."""


def seconds(moment: datetime) -> int:
    return min(max(int(moment.timestamp()), _EARLIEST), _LATEST)


def optional_seconds(moment: datetime | None) -> int | None:
    return None if moment is None else seconds(moment)
