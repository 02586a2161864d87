"""What any export comes down to. Times are Unix seconds, and text holds no NUL or lone surrogate."""

from msgspec import Struct

from leafpost.domain.errors import InvalidError

# How linkding, and we, mark an archived page in a bookmark file.
ARCHIVED_TAG = "linkding:bookmarks.archived"


class ImportedHighlight(Struct):
    quote: str
    note: str = ""
    prefix: str = ""
    suffix: str = ""
    color: str | None = None
    created_at: int | None = None


class ImportedItem(Struct):
    url: str
    """Absolute http(s)."""
    title: str = ""
    labels: list[str] = []
    saved_at: int | None = None
    is_archived: bool = False
    is_favorite: bool = False
    highlights: list[ImportedHighlight] = []
    note: str = ""
    """The user's own words on the whole page."""
    excerpt: str = ""
    content: str = ""
    """Stored text, as HTML that is not yet sanitised."""
    pdf_member: str | None = None
    """The name of its PDF in the archive, for `Export.read_member`."""
    author: str | None = None
    published_at: int | None = None
    language: str | None = None
    image_url: str | None = None
    position: float = 0


class ImportedFeed(Struct):
    url: str
    title: str = ""
    folder: str | None = None


class Problem(Struct):
    """A row that could not be read. The rest go on."""

    place: str
    """Such as "line 12" or "part_000000.csv, line 12"."""
    message: str
    is_kept: bool = False
    """The link itself was read: only one of its values, such as a date, was not."""


Entry = ImportedItem | ImportedFeed | Problem


class UnknownFormatError(InvalidError):
    code = "UNKNOWN_FORMAT"


class InvalidExportError(InvalidError):
    code = "INVALID_EXPORT"
