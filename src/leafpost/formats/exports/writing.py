"""Saved pages as CSV and as Netscape bookmarks, a part at a time."""

from collections.abc import Callable, Iterable
from html import escape
from typing import NamedTuple

import msgspec

from leafpost.domain.clock import moment
from leafpost.formats.csv import csv_rows
from leafpost.formats.exports.model import ARCHIVED_TAG, ImportedItem


class ListFormat(NamedTuple):
    head: str
    rows: Callable[[Iterable[ImportedItem]], str]
    foot: str


def _csv_rows(items: Iterable[ImportedItem]) -> str:
    return csv_rows(map(_cells, items))


def _cells(item: ImportedItem) -> list[str]:
    return [
        item.url,
        item.title,
        msgspec.json.encode(item.labels).decode(),
        moment(item.saved_at or 0).isoformat().replace("+00:00", "Z"),
        str(item.is_archived).lower(),
        str(item.is_favorite).lower(),
    ]


def _bookmark(item: ImportedItem) -> str:
    # The format has no way to write a comma within a tag.
    tags = [" ".join(label.replace(",", " ").split()) for label in item.labels]
    tags += [ARCHIVED_TAG] if item.is_archived else []
    return (
        f'<DT><A HREF="{escape(item.url)}" ADD_DATE="{item.saved_at or 0}" '
        f'TOREAD="{int(not item.is_archived)}" TAGS="{escape(",".join(tags))}">'
        f"{escape(item.title or item.url)}</A>\n"
    )


CSV = ListFormat("\ufeffurl,title,labels,saved_at,is_archived,is_favorite\r\n", _csv_rows, "")
BOOKMARKS = ListFormat(
    "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
    '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">\n'
    "<TITLE>Bookmarks</TITLE>\n<H1>Bookmarks</H1>\n<DL><p>\n",
    lambda items: "".join(map(_bookmark, items)),
    "</DL><p>\n",
)
