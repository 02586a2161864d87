import json

from click.testing import CliRunner

from leafpost.cli.inspect import inspect
from leafpost.formats.exports.model import ImportedFeed, ImportedHighlight, Problem
from leafpost.formats.exports.model import ImportedItem as Item
from leafpost.formats.exports.overview import overview_of
from tests.formats.exports import ISO, WHEN, A, B, C, read
from tests.formats.tables import cases

CHANNEL = "UC" + "a" * 22
CHANNEL_FEED = f"https://www.youtube.com/feeds/videos.xml?channel_id={CHANNEL}"
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"


@cases(
    ("data", "name", "expected"),
    {
        "pocket": (
            f'title,url,time_added,cursor,tags,status\n{A},{A},{WHEN},7,"a|b, c",archive\nT,{B},0,8,,unread',
            "pocket-csv",
            [Item(A, "", ["a", "b, c"], WHEN, is_archived=True), Item(B, "T")],
        ),
        "pocket-html": (
            f'<title>Pocket Export</title><h1>Unread</h1><ul><li><a href="{A}" tags="a b,c">A</a></li></ul>'
            f'<h1>Read Archive</h1><ul><li><a href="{B}" time_added="{WHEN}" tags="">B</a></li></ul>',
            "pocket-html",
            [Item(A, "A", ["a b", "c"]), Item(B, "B", [], WHEN, is_archived=True)],
        ),
        "instapaper": (
            f'URL,Title,Selection,Folder,Timestamp,Tags\n{A},A,S,Starred,{WHEN},"[""a,b""]"\n{B},,,Work,,[]\n',
            "instapaper",
            [Item(A, "A", ["a,b"], WHEN, is_favorite=True, excerpt="S"), Item(B, "", ["Work"])],
        ),
        "readwise": (
            "Title,URL,ID,Document tags,Saved date,Reading progress,Location,Seen\n"
            f'A,{A},1,"[\'a\', ""it\'s""]",2024-03-14 10:00:00.291000+00:00,0.5,archive,True\n'
            f"B,{B},2,,,0,feed,False\nC,,3,,,0,new,False\nC,{C},4,,,25,later,False\n",
            "readwise",
            [
                Item(A, "A", ["a", "it's"], WHEN, is_archived=True, position=0.5),
                Problem("line 3", "This is a feed item that was never saved."),
                Problem("line 4", "This entry has no address."),
                Item(C, "C", position=0.25),
            ],
        ),
        "raindrop": (
            "id,title,note,excerpt,url,folder,tags,created,cover,highlights,favorite\n"
            f'1,A,N,E,{A},X / Y,"a, b",{ISO},{C},H,true\n2,B,,,{B},Unsorted,,,,,false\n',
            "raindrop",
            [
                Item(A, "A", ["a", "b", "X / Y"], WHEN, False, True, note="N\n\nH", excerpt="E", image_url=C),
                Item(B, "B"),
            ],
        ),
        "wallabag-csv": (
            f"Title;URL;Content;Tags;MIME Type;Language;Creation date\nA;{A};<p>x</p>;a, b;;fr;02/01/2024\n",
            "wallabag-csv",
            [
                Problem(
                    "line 1",
                    "wallabag's CSV holds no states or highlights. Import its JSON export to get them.",
                    is_kept=True,
                ),
                Item(A, "A", ["a", "b"], 1_704_153_600, content="<p>x</p>", language="fr"),
            ],
        ),
        "leafpost-csv": (
            "url,title,labels,saved_at,is_archived,is_favorite\n"
            f'{A},\'=1+1,"[""a, b""]",{ISO},true,false\n{B},\'Tis,[],,false,true\n',
            "leafpost-csv",
            [Item(A, "=1+1", ["a, b"], WHEN, is_archived=True), Item(B, "'Tis", is_favorite=True)],
        ),
        "youtube-in-any-language": (
            f"チャンネル ID,URL,タイトル\n{CHANNEL},http://www.youtube.com/channel/{CHANNEL},T\nx,y,z\n\n",
            "youtube",
            [ImportedFeed(CHANNEL_FEED, "T"), Problem("line 3", "“x” is not the id of a YouTube channel.")],
        ),
        "wallabag": (
            [
                {"url": A, "is_archived": 1, "is_starred": 0, "created_at": "2024-03-14T12:00:00+0200"}
                | {
                    "annotations": [{"quote": "Q", "text": "N"}],
                    "published_by": ["X", "Y"],
                    "content": "<p>T",
                },
                {"url": B, "title": "No title found", "content": "wallabag can't retrieve contents <a>"},
            ],
            "wallabag",
            [
                Item(
                    A, "", [], WHEN, True, False, [ImportedHighlight("Q", "N")], content="<p>T", author="X, Y"
                ),
                Item(B),
            ],
        ),
        "pinboard": (
            [{"href": A, "description": "A", "extended": "N", "tags": "a b,c", "toread": "yes", "time": ISO}],
            "pinboard",
            [Item(A, "A", ["a", "b,c"], WHEN, note="N")],
        ),
        "karakeep": (
            {
                "bookmarks": [
                    {"createdAt": WHEN, "title": None, "tags": ["a"], "lists": ["1"], "archived": True}
                    | {"content": {"type": "link", "url": A}, "note": "N"},
                    {"createdAt": WHEN, "content": None},
                ],
                "lists": [{"id": "1", "name": "Work"}],
            },
            "karakeep",
            [
                Item(A, "", ["a", "Work"], WHEN, True, note="N"),
                Problem("entry 2", "This entry has no address."),
            ],
        ),
        "freshrss": (
            {
                "items": [
                    {"alternate": [{"href": B}], "canonical": [{"href": A}], "title": "R&amp;D"}
                    | {"timestampUsec": f"{WHEN}000000", "summary": {"content": "<p>T"}}
                    | {"categories": ["user/-/state/com.google/starred", "user/7/label/a/b", "publisher's"]},
                    {
                        "alternate": [{"href": B}],
                        "categories": ["user/-/state/com.google/read", "user/-/label/x"],
                    },
                    {"alternate": [{"href": C}], "categories": ["user/-/state/com.google/unread"]},
                ]
            },
            "google-reader",
            [
                Item(A, "R&D", ["a/b"], WHEN, is_favorite=True, content="<p>T"),
                Item(B, "", ["x"], is_archived=True),
                Problem("entry 3", "This feed item is neither starred nor labelled."),
            ],
        ),
        "feedly-board": (
            [
                {"originId": "1", "alternate": [{"href": A}], "actionTimestamp": WHEN * 1000}
                | {
                    "tags": [
                        {"id": "user/1/tag/9", "label": "B"},
                        {"id": "user/1/tag/global.read", "label": "R"},
                    ]
                }
            ],
            "feedly",
            [Item(A, "", ["B"], WHEN)],
        ),
        "feedbin": (
            [{"title": None, "url": A, "content": "<p>T", "published": ISO, "created_at": ISO}],
            "feedbin",
            [Item(A, "", [], WHEN, is_favorite=True, content="<p>T", published_at=WHEN)],
        ),
        "miniflux": (
            {"total": 1, "entries": [{"url": A, "status": "read", "starred": True, "tags": ["publisher's"]}]},
            "miniflux",
            [Item(A, is_archived=True, is_favorite=True)],
        ),
        "chrome": (
            {
                "roots": {
                    "bookmark_bar": {
                        "name": "Bar",
                        "children": [
                            {"name": "F", "children": [{"url": A, "date_added": "13354884000000000"}]}
                        ],
                    }
                }
            },
            "chrome",
            [Item(A, "", ["F"], WHEN)],
        ),
        "linkding": (
            f'{NETSCAPE}<DL><DT><A HREF="{A}?a&copy=2&amp;b" TAGS="a b,linkding:bookmarks.archived">'
            f'&amp;lt; <T></A><DD>D <a href="{B}">link</a>[linkding-notes]N[/linkding-notes]</DL>',
            "netscape",
            [Item(f"{A}?a&copy=2&b", "&lt; <T>", ["a b"], is_archived=True, note="D link\n\nN")],
        ),
        "folders": (
            f"{NETSCAPE}<dl><dt><h3>F</h3><dd>Of the folder<dl><dt><h3>G</h3><dl>"
            f"<dt><a href='{A}' tags='two words'>A</a></dl></dl>\n<dt><a href={B}>B</a>\n"
            '<dt><a href="javascript:x()">C</a></dl>',
            "netscape",
            [
                Item(A, "A", ["two words", "F", "G"]),
                Item(B, "B"),
                Problem("line 4", "“javascript:x()” is not a web address."),
            ],
        ),
        "tags-by-spaces": (
            f'{NETSCAPE}<DT><A HREF="{A}" PRIVATE="0" TAGS="a b">A</A>',
            "netscape",
            [Item(A, "A", ["a", "b"])],
        ),
        "opml": (
            f'<opml><body><outline text="F"><outline text="A" xmlUrl="{A}"/></outline></body></opml>',
            "opml",
            [ImportedFeed(A, "A", "F")],
        ),
    },
)
def test_product(data, name, expected):
    assert read(data) == (name, expected)


# The format, then how many links, archived links, favourites, dated links, feeds and problems.
CORPUS = {
    "browsers/chrome-bookmarks": ("chrome", 1, 0, 0, 1, 0, 0),
    "browsers/firefox-bookmarks.json": ("firefox", 2, 0, 0, 2, 0, 0),
    "delicious/delicious.json": ("delicious", 3, 0, 0, 3, 0, 0),
    "feedly/starred.json": ("feedly", 15, 0, 15, 15, 0, 0),
    "instapaper/instapaper-export.csv": ("instapaper", 4, 1, 1, 0, 0, 0),
    "netscape/chromium_nested.htm": ("netscape", 18, 0, 0, 18, 0, 0),
    "netscape/delicious.htm": ("netscape", 5, 0, 0, 5, 0, 0),
    "netscape/delicious_sanitize.htm": ("netscape", 2, 0, 0, 2, 0, 0),
    "netscape/firefox_nested.htm": ("netscape", 21, 0, 0, 21, 0, 3),
    "netscape/google_bookmarks_nested.htm": ("netscape", 6, 0, 0, 6, 0, 0),
    "netscape/internet_explorer_11_nested.htm": ("netscape", 27, 0, 0, 27, 0, 0),
    "netscape/linkding.html": ("netscape", 3, 0, 0, 3, 0, 0),
    "netscape/netscape_basic.htm": ("netscape", 2, 0, 0, 2, 0, 0),
    "netscape/safari_folded.htm": ("netscape", 3, 0, 0, 0, 0, 0),
    "netscape/scuttle.htm": ("netscape", 4, 0, 0, 4, 0, 0),
    "netscape/shaarli-bookmarks.html": ("netscape", 2, 0, 0, 2, 0, 0),
    "netscape/shaarli.htm": ("netscape", 5, 0, 0, 5, 0, 1),
    "netscape/shaarli_with_whitespace_tags.htm": ("netscape", 0, 0, 0, 0, 0, 1),
    "omnivore/omnivore.json": ("omnivore", 20, 1, 0, 20, 0, 0),
    "pinboard/pinboard_export": ("pinboard", 3, 3, 0, 3, 0, 0),
    "pocket/pocket.csv": ("pocket-csv", 7, 2, 0, 7, 0, 0),
    "pocket/ril_export.html": ("pocket-html", 2, 0, 0, 2, 0, 0),
    "readability/readability-read.json": ("readability", 2, 2, 0, 2, 0, 0),
    "readability/readability.json": ("readability", 3, 0, 1, 3, 0, 0),
    "wallabag/wallabag-v1-read.json": ("wallabag", 3, 0, 1, 0, 0, 0),
    "wallabag/wallabag-v2-read.json": ("wallabag", 2, 1, 0, 2, 0, 0),
    "wallabag/wallabag-v2.json": ("wallabag", 6, 0, 2, 6, 0, 0),
    "youtube/subscriptions-2020.json": ("youtube", 0, 0, 0, 0, 4, 0),
    "youtube/subscriptions-en.csv": ("youtube", 0, 0, 0, 0, 5, 0),
    "youtube/subscriptions-es.csv": ("youtube", 0, 0, 0, 0, 172, 0),
    "youtube/takeout-en.zip": ("youtube", 0, 0, 0, 0, 5, 0),
    "youtube/takeout-es.zip": ("youtube", 0, 0, 0, 0, 172, 0),
}


@cases(("name", "expected"), {name: (name, expected) for name, expected in CORPUS.items()})
def test_corpus(shared, name, expected):
    found = overview_of(shared / "corpus/exports" / name)
    states = [
        sum(bool(getattr(item, key)) for item in found.items)
        for key in ("is_archived", "is_favorite", "saved_at")
    ]
    assert (found.format, len(found.items), *states, len(found.feeds), len(found.problems)) == expected


def test_inspect_shows_each_page_once(tmp_path):
    file = tmp_path / "links"
    file.write_text(f"url,title,tags,date\n{A},,a,{ISO}\n{A}/?utm_source=x,T,A|b,\nnothing\n")
    item = {"url": A, "title": "T", "labels": ["a", "b"], "saved_at": ISO}
    assert json.loads(CliRunner().invoke(inspect, ["export", str(file)]).stdout) == {
        "file": str(file),
        "format": "csv",
        "items": [item | {"is_archived": False, "is_favorite": False, "highlights": []}],
        "problems": [{"place": "line 4", "message": "“nothing” is not a web address.", "is_kept": False}],
    }
