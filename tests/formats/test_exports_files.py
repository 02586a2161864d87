import json
import struct
import zipfile
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.domain.errors import LeafpostError, TooLargeError
from leafpost.domain.limits import EXPORT_BYTES, EXPORT_ENTRY_BYTES
from leafpost.formats.exports.json_layouts import LAYOUTS
from leafpost.formats.exports.model import (
    ImportedFeed,
    ImportedHighlight,
    InvalidExportError,
    Problem,
    UnknownFormatError,
)
from leafpost.formats.exports.model import ImportedItem as Item
from leafpost.formats.exports.reading import open_export
from tests.formats.exports import WHEN, A, B, C, entries, read, zipped
from tests.formats.tables import cases

POCKET = "title,url,time_added,tags,status\n"
PINBOARD = json.dumps([{"href": A}, {"href": B}])
BOOKMARKS = f'<DL><p>\n<DT><A HREF="{A}">A</A>\n<DT><A HREF="{B}">B</A>\n</DL>'
CUT = "The file is cut short here. Export it again to get the rest."
ONE_LINK = zipped({"a.csv": f"url\n{A}\n" + "\n" * 1000})
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def patched(archive, offset, value):
    """With one field of its first directory entry changed."""
    start = archive.index(b"PK\x01\x02") + offset
    return archive[:start] + struct.pack("<I", value) + archive[start + 4 :]


@cases(
    ("members", "name", "expected"),
    {
        "pocket": (
            {
                "part_000001.csv": f"{POCKET}B,{B},,,unread\nC,nothing,,,unread\n",
                "part_000000.csv": f"{POCKET}A,{A},,a,archive\n",
                "annotations/part_000000.json": [
                    {"url": A, "highlights": [{"quote": "Q", "created_at": WHEN}]}
                ],
                "annotations/part_000001.json": [],
                "collections/x.json": {
                    "items": [{"url": A, "excerpt": None, "note": "N"}, {"url": C, "excerpt": "E"}],
                    "title": "List",
                },
                "__MACOSX/._part_000000.csv": b"\0\5\26\7 resource fork",
            },
            "pocket-csv",
            [
                Item(
                    A, "A", ["a", "List"], None, True, False, [ImportedHighlight("Q", created_at=WHEN)], "N"
                ),
                Item(B, "B"),
                Problem("part_000001.csv, line 3", "“nothing” is not a web address."),
                Item(C, "", ["List"], excerpt="E"),
            ],
        ),
        "omnivore-in-a-folder": (
            {
                "x/metadata_100_to_200.json": [{"slug": "b", "savedAt": None, "url": B}],
                "x/metadata_20_to_100.json": [
                    {"slug": "a", "savedAt": None, "url": A, "readingProgress": 50}
                ],
                "x/content/a.html": "<p>é</p>",
                "x/content/b.pdf": "%PDF-1.7",
                "x/highlights/a.md": "On the page\n\n> One\ntwo\n> \nthree \n\n#a b #c\n\nNote\n\n> Four ",
            },
            "omnivore",
            [
                Item(
                    A,
                    highlights=[
                        ImportedHighlight("One\ntwo\n\nthree", "Note\n\n#a b #c"),
                        ImportedHighlight("Four"),
                    ],
                    note="On the page",
                    content="<p>é</p>",
                    position=0.5,
                ),
                Item(B, pdf_member="x/content/b.pdf"),
            ],
        ),
        "freshrss": (
            {
                "feeds.opml.xml": f'<opml><body><outline xmlUrl="{A}"/></body></opml>',
                "starred.json": {"items": [{"alternate": [{"href": B}]}]},
                "../../other.json": {"theme": "dark"},
            },
            "google-reader",
            [
                ImportedFeed(A),
                Item(B, is_favorite=True),
                Problem("../../other.json", "This file holds no links or feeds that we can read."),
            ],
        ),
        "readwise-with-highlights": (
            {
                "documents.csv": f"Title,URL,Saved date,Location\nA,{A},,new\n",
                "highlights.csv": "Highlight,Book Title,Note,Highlighted at\nQ,A,N,\nR,Book,,\n",
            },
            "readwise",
            [
                Item(A, "A", highlights=[ImportedHighlight("Q", "N")]),
                Problem("“Book”", "No link in the ZIP has this title, so its highlights are left out."),
            ],
        ),
    },
)
def test_zip(members, name, expected):
    assert read(zipped(members)) == (name, expected)


def test_members_are_read_within_a_limit(tmp_path):
    path = tmp_path / "export"
    path.write_bytes(zipped({"a.csv": f"url\n{A}", "a.pdf": "%PDF", "b.pdf": bytes(EXPORT_ENTRY_BYTES + 1)}))
    with open_export(path) as export:
        assert export.read_member("a.pdf") == b"%PDF"
        with pytest.raises(TooLargeError, match="32 MiB"):
            export.read_member("b.pdf")
        with pytest.raises(InvalidExportError, match="does not hold"):
            export.read_member("c.pdf")


@cases(
    ("data", "error", "words"),
    {
        "empty": (b"", UnknownFormatError, "is empty.*Pocket"),
        "prose": ("Dear reader,\nhello", UnknownFormatError, "Pocket.*wallabag"),
        "web-page": (f'<html><a href="{A}">A</a>', UnknownFormatError, "Pocket"),
        "other-json": ({"theme": "dark"}, UnknownFormatError, "Pocket"),
        "image": (b"\x89PNG\r\n\x1a\n\0\0\xff", UnknownFormatError, "Pocket"),
        "spreadsheet": (zipped({"xl/workbook.xml": "<workbook/>"}), UnknownFormatError, "save it as CSV"),
        "highlights-alone": ("Highlight,Book Title\nQ,T", InvalidExportError, "no addresses"),
        "no-whole-entry": ('[{"href": "htt', InvalidExportError, "cut short"),
        "deep-json": ("[" * 100_000, TooLargeError, "256 deep"),
        "false-manifest": (zipped({"leafpost.json": "[]"}), InvalidExportError, "leafpost.json"),
        "cut-zip": (ONE_LINK[:-30], InvalidExportError, "cut short"),
        "password": (patched(ONE_LINK, 8, 1), InvalidExportError, "password"),
        "bzip2": (zipped({"a.csv": f"url\n{A}"}, zipfile.ZIP_BZIP2), InvalidExportError, "Deflate"),
        "unpacks-too-large": (patched(ONE_LINK, 24, EXPORT_BYTES + 1), TooLargeError, "1 GiB"),
        "understates-its-size": (patched(ONE_LINK, 24, 50), InvalidExportError, "damaged"),
    },
)
def test_refused(data, error, words):
    with pytest.raises(error, match=words):
        read(data)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "export").open("wb") as file:
        file.truncate(EXPORT_BYTES + 1)
    with pytest.raises(TooLargeError, match="1 GiB"):
        open_export(tmp_path / "export")


@cases(
    ("data", "expected"),
    {
        "json": (PINBOARD[:-5], [Item(A), Problem("entry 2", CUT)]),
        "in-a-title": (BOOKMARKS[:-10], [Item(A, "A"), Problem("line 3", CUT)]),
        "in-a-tag": (BOOKMARKS[:-20], [Item(A, "A"), Problem("line 3", CUT)]),
        "not-an-object": ([7, {"href": A}], [Problem("entry 1", "This entry is not a link."), Item(A)]),
        "halves-of-emoji": (
            [{"href": A, "description": "\udc00a\ud83d b\0 \\ud83d 😀"}],
            [Item(A, "a b \\ud83d 😀")],
        ),
        "utf-16": (PINBOARD.encode("utf-16"), [Item(A), Item(B)]),
    },
)
def test_damage_costs_only_what_is_damaged(data, expected):
    assert entries(data) == expected


@cases("padding", {str(size): size for size in range(0, 15, 2)})
def test_long_files_read_like_short_ones(padding):
    note = "x" * padding + "😀\\" * 40_000
    assert entries([{"href": A, "extended": note}]) == [Item(A, note=note)]
    link = f'<DT><A HREF="{A}" ICON="{"x" * (9_000 + padding)}">A</A><DD>N\n'
    assert entries(link * 60) == [Item(A, "A", note="N")] * 60


KEYS = "title tags labels content created_at time toread annotations quote categories children lists"
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=9)
    | st.just(A),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=5,
)


@seeded
@given(st.sampled_from([(key, layout.marks) for key in LAYOUTS for layout in LAYOUTS[key]]), ANY_JSON)
def test_any_value_in_any_field_gives_well_typed_entries(place, value):
    key, marks = place
    record = dict.fromkeys([*KEYS.split(), *marks.split()], value) | dict.fromkeys(["url", "href", "uri"], A)
    for entry in entries({key: [record]} if key else [record]):
        assert msgspec.convert(msgspec.to_builtins(entry), type(entry)) == entry
        assert b"\\u0000" not in msgspec.json.encode(entry)


@seeded
@given(
    st.sampled_from(
        [PINBOARD.encode(), BOOKMARKS.encode(), f'{POCKET}"A",{A},{WHEN},a,new'.encode(), ONE_LINK]
    ),
    st.integers(0, 160),
    st.integers(0, 4),
    st.binary(max_size=4),
)
def test_any_damage_is_refused_or_leaves_web_addresses(data, start, length, noise):
    with suppress(LeafpostError):
        found = entries(data[:start] + noise + data[start + length :])
        assert all(
            entry.url.startswith(("http://", "https://")) for entry in found if isinstance(entry, Item)
        )
