"""Where each product's JSON keeps what."""

import re
from typing import Any

from leafpost.formats.exports.layout import Field, Layout, Record, SkippedError
from leafpost.formats.exports.values import at, flag, keyword, listed, number, split, text
from leafpost.formats.exports.youtube import channel_feed
from leafpost.formats.feeds.markup import decode_references

_FAILED_FETCH = re.compile(
    r"(?:<p>)?(?:wallabag can.{1,6}t retrieve contents|\[unable to retrieve full-text)"
)
_MICROSECONDS_FROM_1601 = 11_644_473_600 * 10**6


def _path(*steps: str | int) -> Field:
    return lambda record: at(record, *steps)


def _first(*keys: str) -> Field:
    return lambda record: next(filter(None, map(record.get, keys)), None)


def _unescaped(key: str) -> Field:
    return lambda record: decode_references(text(record.get(key)))


def _always(_: Record) -> bool:
    return True


def _names(tags: Any) -> list[Any]:
    return [at(tag, "label") or tag for tag in split(tags)]


def _wallabag_content(record: Record) -> str:
    content = text(record.get("content"))
    is_apology = record.get("title") == "No title found" and "<" not in content
    return "" if is_apology or _FAILED_FETCH.match(content) else content


def _streams(record: Record, kind: str) -> list[str]:
    """The names in a Google Reader item's `user/<id>/<kind>/<name>` categories."""
    parts = (text(category).split("/", 3) for category in listed(record.get("categories")))
    return [part[3] for part in parts if len(part) == 4 and part[0] == "user" and part[2] == kind]


def _is_starred(record: Record) -> bool:
    states = _streams(record, "state")
    if not states or "com.google/starred" in states or record.get("starred"):
        return True
    if not _streams(record, "label"):
        raise SkippedError("This feed item is neither starred nor labelled.")
    return False


def _boards(record: Record) -> dict[str, Any]:
    tags = listed(record.get("tags"))
    return {text(at(tag, "id")).partition("/tag/")[2]: at(tag, "label") for tag in tags}


def _chrome_date(record: Record) -> int:
    return max(int(number(record.get("date_added")) or 0) - _MICROSECONDS_FROM_1601, 0)


def _firefox_note(record: Record) -> Any:
    notes = (
        each for each in listed(record.get("annos")) if at(each, "name") == "bookmarkProperties/description"
    )
    return at(next(notes, None), "value")


_WALLABAG: dict[str, Field] = {
    "url": _first("url", "given_url"),
    "title": "title",
    "labels": lambda record: _names(record.get("tags")),
    "saved_at": "created_at",
    "is_archived": _first("is_archived", "is_read"),
    "is_favorite": _first("is_starred", "is_fav"),
    "highlights": "annotations",
    "content": _wallabag_content,
    "author": "published_by",
    "published_at": "published_at",
    "language": "language",
    "image_url": "preview_picture",
}
_READER_ITEM: dict[str, Field] = {
    "url": lambda record: at(record, "canonical", 0, "href") or at(record, "alternate", 0, "href"),
    "title": _unescaped("title"),
    "content": lambda record: at(record, "content", "content") or at(record, "summary", "content"),
    "author": "author",
    "published_at": "published",
}
_GOOGLE_READER = _READER_ITEM | {
    "labels": lambda record: _streams(record, "label"),
    "saved_at": _first("starred", "timestampUsec", "crawlTimeMsec", "published"),
    "is_archived": lambda record: "com.google/read" in _streams(record, "state"),
    "is_favorite": _is_starred,
}
_FEEDLY = _READER_ITEM | {
    "labels": lambda record: [
        label for key, label in _boards(record).items() if not key.startswith("global.")
    ],
    "saved_at": _first("actionTimestamp", "crawled", "published"),
    "is_favorite": lambda record: "global.saved" in _boards(record) or "tags" not in record,
}
_FEED_ENTRY: dict[str, Field] = {
    "url": "url",
    "title": "title",
    "saved_at": "created_at",
    "content": "content",
    "author": "author",
    "published_at": _first("published", "published_at"),
}
_READER_ITEMS = [
    Layout("feedly", "originId", _FEEDLY),
    Layout("feedly", "crawled", _FEEDLY),
    Layout("google-reader", "canonical", _GOOGLE_READER),
    Layout("google-reader", "alternate", _GOOGLE_READER),
]

OMNIVORE = Layout(
    "omnivore",
    "slug savedAt",
    {
        "url": "url",
        "title": "title",
        "labels": lambda record: [at(label, "name") or label for label in split(record.get("labels"))],
        "saved_at": "savedAt",
        "is_archived": lambda record: keyword(record.get("state")) == "archived",
        "excerpt": "description",
        "author": "author",
        "published_at": "publishedAt",
        "image_url": "thumbnail",
        "position": "readingProgress",
    },
)
POCKET_HIGHLIGHTS = Layout(
    "pocket-highlights", "url highlights", {"url": "url", "title": "title", "highlights": "highlights"}
)
POCKET_COLLECTION = Layout(
    "pocket-collection",
    "url excerpt",
    {"url": "url", "title": "title", "labels": "folders", "note": "note", "excerpt": "excerpt"},
)
KARAKEEP = Layout(
    "karakeep",
    "createdAt content",
    {
        "url": _path("content", "url"),
        "title": "title",
        "labels": lambda record: [*split(record.get("tags")), *record["folders"]],
        "saved_at": "createdAt",
        "is_archived": "archived",
        "note": "note",
    },
)
FIREFOX = Layout(
    "firefox",
    "type dateAdded",
    {
        "url": "uri",
        "title": "title",
        "labels": lambda record: [*split(record.get("tags")), *record["folders"]],
        "saved_at": "dateAdded",
        "note": _firefox_note,
    },
)
CHROME = Layout(
    "chrome", "bookmark_bar", {"url": "url", "title": "name", "labels": "folders", "saved_at": _chrome_date}
)

# By the key that holds the records; "" is the outer array. The first that fits wins.
LAYOUTS: dict[str, list[Layout]] = {
    "": [
        OMNIVORE,
        Layout("wallabag", "is_archived is_starred", _WALLABAG),
        Layout("wallabag", "is_read is_fav", _WALLABAG),
        Layout(
            "pinboard",
            "href",
            {
                "url": "href",
                "title": "description",
                "labels": lambda record: split(record.get("tags"), r"\s"),
                "saved_at": "time",
                "is_archived": lambda record: not flag(record.get("toread", True)),
                "note": "extended",
            },
        ),
        Layout(
            "youtube",
            "kind snippet",
            {
                "url": lambda record: channel_feed(at(record, "snippet", "resourceId", "channelId")),
                "title": _path("snippet", "title"),
            },
            is_feed=True,
        ),
        *_READER_ITEMS,
        Layout("feedbin", "url published created_at", _FEED_ENTRY | {"is_favorite": _always}),
        Layout(
            "delicious",
            "url tags created",
            {"url": "url", "title": "title", "labels": "tags", "saved_at": "created", "note": "description"},
        ),
        POCKET_HIGHLIGHTS,
    ],
    "items": [*_READER_ITEMS, POCKET_COLLECTION],
    "entries": [
        Layout(
            "miniflux",
            "url status starred",
            _FEED_ENTRY
            | {"is_archived": lambda record: record.get("status") == "read", "is_favorite": "starred"},
        )
    ],
    "bookmarks": [
        KARAKEEP,
        Layout(
            "readability",
            "article__url",
            {
                "url": "article__url",
                "title": "article__title",
                "saved_at": "date_added",
                "is_archived": "archive",
                "is_favorite": "favorite",
                "excerpt": _unescaped("article__excerpt"),
            },
        ),
    ],
    "children": [FIREFOX],
    "roots": [CHROME],
}
