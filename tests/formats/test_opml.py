import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.opml import InvalidOpmlError, Opml, OpmlTooLargeError, Outline, parse_opml, write_opml
from tests.formats.tables import cases

A, B = "https://a.example/feed", "https://b.example/feed"
FEED_A, FEED_B = f'<outline text="A" xmlUrl="{A}"/>', f'<outline text="B" xmlUrl="{B}"/>'


def read(body):
    return parse_opml(f"<opml><head><title>R&D</title></head><body>{body}</body></opml>".encode())


def within(names, body):
    return "".join(f'<outline text="{name}">' for name in names) + body + "</outline>" * len(names)


@cases(
    ("body", "feed"),
    {
        "any-case": (f'<OUTLINE Title=" A " XMLURL=" {A} " htmlurl="{B}"/>', Outline(A, "A", None, B)),
        "empty-title": (f'<outline title="" text="A" xmlUrl="{A}" htmlUrl="javascript:x"/>', Outline(A, "A")),
        "podcast-directory": (f'<outline type="link" url="{A}"/>', Outline(A)),
        "feed-scheme": ('<outline xmlUrl="feed://a.example/feed"/>', Outline(A)),
        "nested": (within(["Tech", "", "Go"], FEED_A), Outline(A, "A", "Tech / Go")),
        "five-levels": (within("1234567", FEED_A), Outline(A, "A", "1 / 2 / 3 / 4 / 5")),
        "long-name": (within(["x" * 300], FEED_A), Outline(A, "A", "x" * 199 + "…")),
        "tags": (f'<outline xmlUrl="{A}" category="/Tech/Go,Other"/>', Outline(A, "", "Tech / Go")),
        "repeated": (FEED_A + within("X", FEED_A) + within("Y", FEED_A), Outline(A, "A", "X")),
        "commented-out": (f"<!-- {FEED_B} -->{FEED_A}", Outline(A, "A")),
        "bare-ampersand": (f'<outline text="R&D" xmlUrl="{A}?a&copy=1"/>', Outline(f"{A}?a&copy=1", "R&D")),
        "quotes-in-a-value": (f'<outline text="The "A" Post" xmlUrl="{A}"/>', Outline(A, 'The "A" Post')),
        "html-in-a-value": (
            f'<outline description="<a href="{B}" title="x">b</a>" xmlUrl="{A}"/>',
            Outline(A),
        ),
        "curly-and-no-quotes": (f"<outline text=“A b” xmlUrl={A}/>", Outline(A, "A b")),
    },
)
def test_one_feed(body, feed):
    assert read(body).feeds == [feed]


@cases(
    "first",
    {
        "missing-slash": FEED_A.replace("/>", ">"),
        "missing-bracket": FEED_A.replace("/>", "\n"),
        "missing-quote": FEED_A.replace('"/>', "/>"),
        "end-tag-and-a-fault": FEED_A.replace("/>", ' x="<"></outline>'),
    },
)
def test_a_slip_does_not_spill_into_the_next_feed(first):
    assert read(within("X", f"\n  {first}\n") + FEED_B).feeds == [Outline(A, "A", "X"), Outline(B, "B")]


def test_folders():
    body = '<outline type="rss" text="Empty" xmlUrl=""/>' + within(["Tech", "Go"], FEED_A)

    assert read(body).folders == ["Empty", "Tech / Go"]


@cases(
    ("attributes", "reason"),
    {
        "command": ('xmlUrl="|~/fetch.py"', "host name"),
        "newsletter": ('xmlUrl="newsletter:a@b.example"', "http:// or https://"),
        "numbered-newsletter": ('xmlUrl="newsletter:1234"', "not a web address"),
        "scraped": (f'type="HTML+XPath" xmlUrl="{B}"', "scrapes"),
        "included-list": (f'type="include" url="{B}"', "another OPML file"),
    },
)
def test_skipped(attributes, reason):
    opml = read(f'<outline text="T" {attributes}/>{FEED_A}')

    assert opml.feeds == [Outline(A, "A")]
    assert [(skipped.title, reason in skipped.reason) for skipped in opml.skipped] == [("T", True)]


@cases(
    ("data", "error", "cause"),
    {
        "empty": (b"", InvalidOpmlError, "is empty"),
        "feed": (b"<rss><channel/></rss>", InvalidOpmlError, "starts with <rss>"),
        "page": (b"<!doctype html><p>Hi", InvalidOpmlError, "a web page"),
        "archive": (b"PK\x03\x04\xff", InvalidOpmlError, "not XML"),
        "cut-short": (b"<opml><body><outline te", InvalidOpmlError, "cut short"),
        "entities": (b'<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', InvalidOpmlError, "entity declarations"),
        "deep": (b"<opml>" + b"<outline>" * 300, InvalidOpmlError, "256 levels"),
        "large": (bytes(10 * 2**20 + 1), OpmlTooLargeError, "10 MiB"),
    },
)
def test_refusal_names_the_cause(data, error, cause):
    with pytest.raises(error, match=cause):
        parse_opml(data)


def test_the_number_of_feeds_is_limited():
    body = "".join(f'<outline xmlUrl="{A}{n}"/>' for n in range(5000))

    assert len(read(body).feeds) == 5000
    with pytest.raises(OpmlTooLargeError, match="5,000 feeds"):
        read(body + FEED_B)


NAMES = st.text(st.sampled_from("aé<>&;#\"'/🦉"), min_size=1, max_size=12)


@given(st.lists(NAMES, min_size=2, max_size=2, unique=True), NAMES)
@settings(derandomize=True, deadline=None)
def test_export_round_trips(folders, title):
    opml = Opml([Outline(f"{A}?a=1&b=2", title, folders[0], B), Outline(B)], folders)

    assert parse_opml(write_opml(opml)) == opml
