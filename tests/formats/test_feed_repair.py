import pickle
from contextlib import suppress
from html import escape

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.feeds.model import InvalidFeedError
from leafpost.formats.feeds.parse import parse_feed
from tests.formats.documents import atom, json_feed, only_item, read, rss
from tests.formats.tables import cases

FIRST, SECOND = "<item><title>One</title></item>", "<item><title>Two</title></item>"
TWO_ITEMS = f"<rss><channel>{FIRST}{SECOND}</channel></rss>"


@cases(
    "document",
    {
        "php-warning": f"<br />\n<b>Warning</b>: $a < 1<br />\n<?xml version='1.0'?>{TWO_ITEMS}",
        "page-then-feed": f"<html><body>Error</body></html>{TWO_ITEMS}",
        "stylesheet-and-comment": f"<?xml-stylesheet href='a.xsl'?><!-- <feed> -- -->{TWO_ITEMS}",
        "doctype": f'<!DOCTYPE rss PUBLIC "-//Netscape//EN" "http://a.example/rss.dtd">{TWO_ITEMS}',
        "unused-entities": f'<!DOCTYPE rss [<!ENTITY a SYSTEM "a.txt">]>{TWO_ITEMS}',
        "junk-after": f"{TWO_ITEMS}<script>a && b</script>\0\0 cached in 0.1 s",
        "sent-twice": TWO_ITEMS * 2,
        "item-left-open": TWO_ITEMS.replace("</item>", "", 1),
        "channel-left-open": TWO_ITEMS.replace("</channel>", ""),
        "element-left-open": TWO_ITEMS.replace("<channel>", "<channel><image><url>x</url>"),
        "root-tag-left-open": TWO_ITEMS.replace("<rss>", '<rss version="2.0"\n'),
        "stray-end-tag": TWO_ITEMS.replace("</item>", "</p></item>"),
        "end-tag-in-another-case": TWO_ITEMS.replace("</title>", "</Title>"),
        "sloppy-attributes": TWO_ITEMS.replace("<rss>", '<rss version=2.0 a="1"b="2" a="3" bare>'),
        "bad-namespace": TWO_ITEMS.replace("<rss>", '<rss xmlns:a="" xmlns:b="not a uri" c:d="1">'),
        "default-namespace": TWO_ITEMS.replace("<rss>", '<rss xmlns="http://a.example/rss">'),
        "items-beside-channel": f"<rss><channel/>{FIRST}{SECOND}</rss>",
        "comment-left-open": TWO_ITEMS.replace("<item>", "<!-- <item>", 1),
        "json-with-junk": "<br />\n<b>Notice</b>: x<br />\n"
        '{"title":"T","items":[{"title":"One"},7,{"title":"Two"}]}<!-- -->',
    },
)
def test_no_item_is_lost(document):
    assert [item.title for item in read(document).items] == ["One", "Two"]


@cases(
    ("written", "title"),
    {
        "bare-ampersand": ("R&D & more &copy=2", "R&D & more &copy=2"),
        "html-entities": ("Cr&egrave;me &LT; &unknown;", "Crème < &unknown;"),
        "control-characters": ("a\x08b\x0bc", "ab c"),
        "forbidden-references": ("a&#0;&#x1b;&#xFFFF;&#9999999;b", "ab"),
        "emoji-in-halves": ("&#55358;&#56713; &#55358;", "🦉"),
        "bare-angle-brackets": ("1 < 2 in Vec<T>", "1 < 2 in Vec<T>"),
        "cdata-untouched": ("<![CDATA[a & b]]> & c", "a & b & c"),
        "stray-cdata-end": ("a[b[0]]> 1", "a[b[0]]> 1"),
    },
)
def test_repaired_text(written, title):
    assert only_item(rss(f"<title>{written}</title>")).title == title


@cases(
    ("written", "content"),
    {
        "raw-html": ("<p class=a>1 &lt; 2<br>x&nbsp;y", "<p class=a>1 &lt; 2<br>x\xa0y"),
        "escaped-html-with-a-raw-tag": ("&lt;p&gt;a<br>b&lt;/p&gt;", "<p>a<br>b</p>"),
        "cdata-left-open": ("<![CDATA[<p>a</p>", "<p>a</p>"),
    },
)
def test_repaired_body(written, content):
    item = only_item(rss(f"<description>{written}</description><title>After</title>"))

    assert (item.content.strip(), item.title) == (content, "After")


def test_a_comment_within_an_attribute_hides_no_bad_reference():
    item = only_item(rss('<category term="<!-- &#xD800; -->"/>'))

    assert item.tags == ("<!-- \ufffd -->",)


@cases(
    "document",
    {
        "undeclared": "<rss><channel><item><dc:creator>Desk</dc:creator></item></channel></rss>",
        "another-prefix": rss('<x:creator xmlns:x="HTTPS://purl.org/dc/elements/1.1">Desk</x:creator>'),
        "misspelt-address": rss('<dc:creator xmlns:dc="http://dublincore.example/">Desk</dc:creator>'),
        "atom-without-one": "<feed><entry><author><name>Desk</name></author></entry></feed>",
        "declared-entity": '<!DOCTYPE rss [<!ENTITY me "Desk">]>' + rss("<author>&me;</author>"),
    },
)
def test_namespaces_and_entities(document):
    assert only_item(document).author == "Desk"


@cases(
    ("declared", "header", "codec", "title"),
    {
        "declared-after-blank-lines": ("koi8-r", None, "koi8-r", "Год"),
        "header-beats-declaration": ("utf-8", "text/xml; charset=windows-1251", "cp1251", "Год"),
        "mark-beats-declaration": ("iso-8859-1", None, "utf-8-sig", "Café"),
        "latin-1-means-windows": ("iso-8859-1", None, "cp1252", "“€”"),
        "gb2312-means-gbk": ("gb2312", None, "gbk", "朱镕基"),
        "jis-symbols": ("euc-jp", None, "euc_jp", "1〜2 −3"),
        "unknown-label": ("none", "text/xml; charset=binary", "utf-8", "Café"),
        "says-utf-16-but-is-not": ("utf-16", None, "utf-8", "Café"),
        "utf-32": ("utf-32", None, "utf-32", "Год"),
    },
)
def test_encoding(declared, header, codec, title):
    document = f'\n\n<?xml version="1.0" encoding="{declared}"?>' + rss(f"<title>{title}</title>")

    feed = parse_feed(document.encode(codec), content_type=header)

    assert (feed.items[0].title, feed.warning) == (title, None)


@pytest.mark.parametrize(("codec", "label"), [("cp1252", "utf-8"), ("utf-8", "cp1252")])
def test_a_wrong_label_is_named_and_the_rest_is_read(codec, label):
    feed = parse_feed(
        rss("<title>Café au lait</title>").encode(codec), content_type=f"text/xml; charset={label}"
    )

    assert feed.items[0].title.endswith(" au lait")
    assert f"encoding label, {label}, is wrong" in feed.warning


@cases(
    ("document", "cause"),
    {
        "empty": (" \n", "is empty"),
        "page": ("<!DOCTYPE html><title>Hi</title><svg><rdf:RDF/></svg><pre><rss></rss></pre>", "a web page"),
        "page-fragment": ("<h1>Not found</h1>", "a web page"),
        "text": ("Too many requests", "not XML"),
        "sitemap": ("<?xml version='1.0'?><urlset/>", "starts with <urlset>"),
        "opml": ("<opml><head><title>A</title></head><body/></opml>", "starts with <opml>"),
        "other-rdf": ('<rdf:RDF xmlns:rdf="urn:r"><a/></rdf:RDF>', "RDF with no channel"),
        "other-json": ('{"error": "no"}', "not JSON Feed"),
        "bad-json": ('{"title": "T",\n"items": [},]}', "not valid JSON at line 2"),
        "deep-xml": (rss("<a>" * 300 + "</a>" * 300), "256 levels deep"),
        "deep-json": ('{"a":' * 100_000, "256 levels deep"),
        "external-entity": (
            '<!DOCTYPE rss [<!ENTITY a SYSTEM "a.txt">]>' + rss("&a;"),
            "entity declarations",
        ),
        "nested-entities": (
            '<!DOCTYPE rss [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + rss("&b;"),
            "entity declarations",
        ),
        "swelling-entity": (
            f'<!DOCTYPE rss [<!ENTITY a "{"x" * 9999}">]>' + rss("&a;" * 999),
            "entity declarations",
        ),
    },
)
def test_refusal_names_the_cause(document, cause):
    with pytest.raises(InvalidFeedError, match=cause) as refusal:
        read(document)

    assert pickle.loads(pickle.dumps(refusal.value)).code == "INVALID_FEED"


def test_a_feed_past_the_limit_is_refused():
    with pytest.raises(InvalidFeedError, match="30 MiB"):
        parse_feed(bytes(30 * 2**20 + 1))


@cases(
    "document",
    {
        "rss": rss(
            '<title>A &amp; b</title><description><![CDATA[<p>c</p>]]></description><enclosure url="d"/>'
        ),
        "atom": atom('<!-- a --><content type="xhtml"><div>b<br/></div></content>'),
        "json": json_feed(r'"id": 12, "title": "a\u00e9 }", "x": true, "authors": [{"name": "b"}]'),
    },
)
def test_a_feed_cut_anywhere_is_refused(document):
    for length in range(len("<feed"), len(document)):
        with pytest.raises(InvalidFeedError, match="cut short"):
            read(document[:length])


FRAGMENTS = st.sampled_from(
    [
        *"<>&\"'/= \n\0\x0b\ufffeé",
        "<item>",
        "</item>",
        "<title>",
        "</title>",
        "<description>",
        "</description>",
        "<![CDATA[",
        "]]>",
        "<!--",
        "-->",
        "<?x ",
        "<a b=",
        "<x:y ",
        "<link>",
        "<enclosure url=",
        "&#1;",
        "&#xD800;",
        "&#x26;",
        "&amp;#0;",
        "&amp;#xD800;",
        "&nbsp;",
        " xmlns=",
        " xmlns:xml=",
        " xml:base=",
        " xml:id=",
        '"a}b"',
        "http://[",
        "<pubDate>",
        "12:00",
        "2024",
        "</rss>",
        "<p>",
        "/>",
    ]
)


@given(st.lists(FRAGMENTS, max_size=20).map("".join))
@settings(derandomize=True, max_examples=400, deadline=None)
def test_any_damage_gives_a_storable_feed_or_a_refusal(damage):
    with suppress(InvalidFeedError):
        assert b"\\u0000" not in msgspec.json.encode(read(rss(damage)))


@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=40), st.sampled_from(["", "&", "<b>"])
)
@settings(derandomize=True, deadline=None)
def test_repair_elsewhere_leaves_sound_text_alone(title, fault):
    document = atom(f'<title type="text">{escape(title)}</title><rights>{fault}</rights>')

    assert only_item(document).title == title
