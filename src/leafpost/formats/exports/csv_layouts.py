"""What each product's CSV calls its columns, and how it fills them."""

import re
from collections.abc import Callable
from typing import Any

from leafpost.formats.exports.layout import Field, Layout, Record, SkippedError
from leafpost.formats.exports.values import (
    UnreadableValueError,
    flag,
    keyword,
    number,
    paragraphs,
    quoted,
    split,
    text,
)
from leafpost.formats.exports.youtube import channel_feed

# A header is compared in lower case, by its letters alone. Of two names for a column, the earlier wins.
COLUMNS = {
    "url": "url urls link links href uri address webaddress website pageurl articleurl",
    "title": "title booktitle name",
    "labels": "labels tags documenttags label tag",
    "saved_at": "savedat timeadded timestamp saveddate created createdat creationdate highlightedat "
    "dateadded datesaved addedat added saved date time",
    "state": "status location state",
    "folder": "folder category",
    "is_archived": "isarchived archived archive isread read",
    "is_favorite": "isfavorite favorite favourite isstarred starred",
    "note": "note notes comment",
    "excerpt": "excerpt selection description",
    "highlights": "highlights highlight",
    "content": "content",
    "author": "author",
    "language": "language",
    "image_url": "cover",
    "position": "readingprogress",
}
_IS_ARCHIVED = dict.fromkeys(["archive", "archived", "read", "done"], True) | dict.fromkeys(
    ["", "unread", "new", "later", "shortlist", "inbox", "active"], False
)
_BARE_ADDRESS = re.compile(r"(?:[a-z0-9-]++\.)++[a-z]{2,}+(?:[/?#]\S*+)?", re.IGNORECASE)


def _address(record: Record) -> str:
    url = text(record.get("url"))
    return f"https://{url}" if _BARE_ADDRESS.fullmatch(url) else url


def _labels(separators: str, *not_labels: str) -> Callable[[Record], list[Any]]:
    def labels(record: Record) -> list[Any]:
        names, folder = split(record.get("labels"), separators), record.get("folder")
        return [*names, folder] if folder and keyword(folder) not in not_labels else names

    return labels


def _is_archived(record: Record) -> bool:
    state = keyword(record.get("state"))
    if state == "feed":
        raise SkippedError("This is a feed item that was never saved.")
    if flag(record.get("is_archived", False)):
        return True
    if state not in _IS_ARCHIVED:
        raise UnreadableValueError(f"The state {quoted(record['state'])} is neither “unread” nor “archive”.")
    return _IS_ARCHIVED[state]


def _percent_read(record: Record) -> str:
    """Samples disagree on whether progress runs to 1 or to 100."""
    written = text(record.get("position"))
    progress = number(written.rstrip("% ")) or 0
    return str(progress * 100 if progress <= 1 and "%" not in written else progress)


_ANY: dict[str, Field] = {
    **{
        name: name
        for name in ("title", "saved_at", "is_favorite", "excerpt", "author", "language", "image_url")
    },
    "url": _address,
    "labels": _labels(",;|"),
    "is_archived": _is_archived,
    # Raindrop doesn't document its `highlights` cell.
    "note": lambda record: paragraphs(record.get("note"), record.get("highlights")),
    "content": "content",
}

GENERIC = Layout("csv", "url", _ANY)
LEAFPOST = Layout("leafpost-csv", "url labels savedat isarchived isfavorite", _ANY)
WALLABAG = Layout("wallabag-csv", "url content mimetype", _ANY | {"labels": _labels(",")})
READWISE_HIGHLIGHTS = Layout(
    "readwise-highlights",
    "highlight booktitle",
    {
        "title": "title",
        "highlights": lambda record: [
            {
                "quote": record.get("highlights"),
                "note": record.get("note"),
                "created_at": record.get("saved_at"),
            }
        ],
    },
)
YOUTUBE = Layout(
    "youtube", "", {"url": lambda record: channel_feed(record.get("channel")), "title": "title"}, is_feed=True
)

# Their marks are headers. The first that fits wins.
LAYOUTS = [
    LEAFPOST,
    Layout("pocket-csv", "url timeadded", _ANY | {"labels": _labels("|")}),
    Layout(
        "instapaper",
        "url selection folder",
        _ANY
        | {
            "labels": _labels(",", "unread", "archive", "starred"),
            "is_archived": lambda record: keyword(record.get("folder")) == "archive",
            "is_favorite": lambda record: keyword(record.get("folder")) == "starred",
        },
    ),
    Layout("readwise", "url saveddate location", _ANY | {"position": _percent_read}),
    Layout("raindrop", "url excerpt created", _ANY | {"labels": _labels(",", "unsorted")}),
    WALLABAG,
    READWISE_HIGHLIGHTS,
    GENERIC,
]
