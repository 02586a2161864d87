import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.exports.model import ImportedItem as Item
from leafpost.formats.exports.model import Problem
from tests.formats.exports import WHEN, A, B, C, entries, read
from tests.formats.tables import cases

TITLE = "L’été à Noël, déjà"
CLEAN = f'title,url,time_added,tags,status\n"{TITLE}",{A},{WHEN},a|b,archive\n'
JANUARY_2, FEBRUARY_1 = 1_704_153_600, 1_706_745_600


@cases(
    "data",
    {
        "byte-order-mark": CLEAN.encode("utf-8-sig"),
        "utf-16": CLEAN.encode("utf-16"),
        "windows-1252": CLEAN.encode("cp1252"),
        "windows-1252-far-down": CLEAN.replace("\n", (" " * 999 + "\n") * 300, 1).encode("cp1252"),
        "utf-8-far-down": CLEAN.replace("\n", (" " * 999 + "\n") * 300, 1),
        "old-mac-lines": CLEAN.replace("\n", "\r"),
        "semicolons": f"sep=;\r\nTitle;URL;Time Added;Tags;Status;\r\n"
        f"{TITLE};{A};{WHEN};a|b;Archive;\r\n;;;;;\r\n",
        "tabs-reversed": f"STATUS\tTAGS\tTIME_ADDED\tURL\tTITLE\narchive\ta|b\t{WHEN}\t{A}\t{TITLE}",
        "spaces": f'title, url, time_added, tags, status\n  \n "{TITLE}", {A} , {WHEN}, a | b, archive \n',
        "title-above": f"My links,,,,\nURL,{B}\n\n{CLEAN}",
        "decomposed-accents": CLEAN.replace("é", "e\u0301"),
    },
)
def test_saved_again(data):
    assert read(data) == ("pocket-csv", [Item(A, TITLE, ["a", "b"], WHEN, is_archived=True)])


@cases(
    ("cells", "dates"),
    {
        "milliseconds": ([f"{WHEN}123"], [WHEN]),
        "scientific": (["1.7104104E+09", "1,7104104E+12"], [WHEN, WHEN]),
        "grouped": (["1,710,410,400", "1 710 410 400,00", f"{WHEN}.0"], [WHEN] * 3),
        "day-number": (["45293", "45293.5"], [JANUARY_2, JANUARY_2 + 43_200]),
        "full-width": (["１７１０４１０４００"], [WHEN]),
        "words": (["Jan 2, 2024", "2-Jan-24", "20240102", "02.01.2024"], [JANUARY_2] * 4),
        "day-first": (["01/02/2024", "14/03/2024 10:00"], [FEBRUARY_1, WHEN]),
        "month-first": (["1/2/24 1:00 AM", "3/14/24 10:00 AM"], [JANUARY_2 + 3600, WHEN]),
        "unknown": (["0", ""], [None, None]),
    },
)
def test_dates(cells, dates):
    found = entries("url;date\n" + "".join(f"{A};{cell}\n" for cell in cells))
    assert found == [Item(A, saved_at=date) for date in dates]


@cases(
    ("data", "expected"),
    {
        "spreadsheet-flags": (f"Link,Archived,Favourite\n{A},VRAI,FALSE", [Item(A, is_archived=True)]),
        "no-header": (f"{A}\n\n{B},x\n", [Item(A), Item(f"{B},x")]),
        "no-scheme": ("url\nwww.a.example/1", [Item("https://www.a.example/1")]),
        "unquoted-comma-at-the-end": (f"url,title\n{A},One, two\n{B}", [Item(A, "One, two"), Item(B)]),
        "quotes-in-a-title": (f'url,title\n{A},A "b" c\n', [Item(A, 'A "b" c')]),
        "apostrophe-is-only-our-guard": (f"url,title\n{A},'=x\n", [Item(A, "'=x")]),
        "a-page's-declaration": (
            f"url,note\n{A},<meta charset=koi8-r>é",
            [Item(A, note="<meta charset=koi8-r>é")],
        ),
        "long-cell": (f"url,note\n{A},{'x' * 300_000}\n", [Item(A, note="x" * 300_000)]),
    },
)
def test_typed(data, expected):
    assert entries(data) == expected


AMBIGUOUS = "The date “01/02/2024” may have its day or its month first. Write it as 2024-03-01."
CUT = "The file is cut short here. Export it again to get the rest."


@cases(
    ("data", "expected"),
    {
        "ambiguous-date": (f"url,date\n{A},01/02/2024", [Item(A), Problem("line 2", AMBIGUOUS, True)]),
        "both-orders": (
            f"url,date\n{A},01/02/2024\n{B},3/14/2024 10:00\n{C},14/3/2024 10:00",
            [Item(A), Problem("line 2", AMBIGUOUS, True), Item(B, saved_at=WHEN), Item(C, saved_at=WHEN)],
        ),
        "no-flag": (
            f"url,starred\n{A},maybe",
            [Item(A), Problem("line 2", "“maybe” is neither true nor false.", True)],
        ),
        "lines-count-through-cells": (
            f'url,title\n{A},"a\nb"\nftp://x.example,c',
            [Item(A, "a b"), Problem("line 4", "“ftp://x.example” is not a web address.")],
        ),
        "open-quote": (
            f'url,title\n{A},"a\n{B},b\n{C},"c, d"\n',
            [Problem("line 2", "A quotation mark is not closed."), Item(B, "b"), Item(C, "c, d")],
        ),
        "shifted-cells": (
            f"url,title,date\n{A},a, b,{WHEN}\n",
            [Problem("line 2", "The row has more cells than the header. Quote text that holds “,”.")],
        ),
        "cut-in-an-address": (
            f"title,url,time_added\nA,{A},\nB,https://b.ex",
            [Item(A, "A"), Problem("line 3", CUT)],
        ),
        "cut-in-quotes": (f'url,title\n{A},"a', [Problem("line 2", CUT)]),
    },
)
def test_bad_rows(data, expected):
    assert entries(data) == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    notes=st.lists(st.text("aé語,;\t|\"'\n= ").map(str.strip), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_any_dialect(notes, separator, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(
        [("note", "url"), *((n, A) for n in notes)]
    )
    assert entries(text.getvalue().encode(encoding)) == [Item(A, note=note) for note in notes]
