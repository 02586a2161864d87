import pytest

from leafpost.formats.feeds.model import Enclosure, Feed, HubLinks, Item
from tests.formats.documents import URL, atom, json_feed, only_item, read, rss
from tests.formats.tables import cases

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
A, B = "https://a.example/1", "https://b.example/2"
MARCH_FIRST = 1709283600


@cases(
    ("document", "title"),
    {
        "angle-brackets": (rss("<title>Vec&lt;T&gt; &amp; friends</title>"), "Vec<T> & friends"),
        "about-a-tag": (
            rss("<title>When to use &lt;b&gt; and &lt;br&gt;</title>"),
            "When to use <b> and <br>",
        ),
        "uses-tags": (rss("<title>A &lt;em&gt;fine&lt;/em&gt; day</title>"), "A fine day"),
        "unescaped-tags": (rss("<title>A <em>fine</em> day</title>"), "A fine day"),
        "line-break": (rss("<title>One&lt;br /&gt;two</title>"), "One two"),
        "escaped-twice": (rss("<title>It&amp;#8217;s cod &amp;amp; chips</title>"), "It’s cod & chips"),
        "escaped-thrice": (rss("<title>It&amp;amp;#039;s</title>"), "It's"),
        "no-half-entities": (rss("<title>?a=1&amp;copy=2</title>"), "?a=1&copy=2"),
        "escaped-cdata": (rss("<title>&lt;![CDATA[News]]&gt;</title>"), "News"),
        "windows-punctuation": (rss("<title>It&#146;s &#x93;on&#x94;</title>"), "It’s “on”"),
        "white-space": (rss("<title>\n  Two\n\tlines </title>"), "Two lines"),
        "not-the-media-title": (rss("<media:title>Photo</media:title><title>Post</title>"), "Post"),
        "dublin-core": (rss("<title/><dc:title>Post</dc:title>"), "Post"),
        "missing": (rss("<description>Words</description>"), ""),
        "bounded": (rss(f"<title>{'x' * 5000}</title>"), "x" * 999 + "…"),
        "atom-text": (atom('<title type="text">&lt;b&gt;x&lt;/b&gt; &amp;lt;</title>'), "<b>x</b> &lt;"),
        "atom-untyped": (atom("<title>&lt;b&gt;x&lt;/b&gt; &amp;amp; y</title>"), "<b>x</b> & y"),
        "atom-html": (atom('<title type="html">&lt;b&gt;x&lt;/b&gt; &amp;lt;p&amp;gt;</title>'), "x <p>"),
        "atom-html-generic": (atom('<title type="html"><![CDATA[Vec<T>]]></title>'), "Vec<T>"),
        "atom-xhtml": (
            atom(f'<title type="xhtml"><div {XHTML}>A <code>&lt;p></code></div></title>'),
            "A <p>",
        ),
        "json-unstorable": (json_feed(r'"title": "a\u0000b\ud83d \ud83e\udd89"'), "ab 🦉"),
    },
)
def test_title(document, title):
    assert only_item(document).title == title


@cases(
    ("document", "url"),
    {
        "padded": (rss(f"<link>\n {A}\n</link>"), A),
        "relative-to-the-site": (rss("<link>/p</link>", f"<link>{A}</link>"), "https://a.example/p"),
        "relative-to-the-feed": (
            atom('<link href="p"/>', f'<link href="{A}"/>'),
            "https://site.example/feeds/p",
        ),
        "no-scheme": (rss("<link>www.a.example/p</link>"), "https://www.a.example/p"),
        "escaped-twice": (rss(f"<link>{A}?a=1&amp;amp;b=2</link>"), f"{A}?a=1&b=2"),
        "script": (rss("<link>javascript:go()</link>"), None),
        "permalink": (rss(f"<guid>{A}</guid>"), A),
        "relative-permalink": (rss('<guid isPermaLink="true">/p</guid>'), "https://site.example/p"),
        "not-a-permalink": (rss(f'<guid ispermalink="FALSE">{A}</guid>'), None),
        "opaque-guid": (rss("<guid>1234</guid>"), None),
        "atom-link-in-rss": (rss(f'<atom:link rel="self" href="{B}"/><atom:link href="{A}"/>'), A),
        "page-among-links": (
            atom(
                f'<link rel="replies" href="{B}"/><link type="application/pdf" href="{B}"/><link href="{A}"/>'
            ),
            A,
        ),
        "feedburner-original": (rss(f"<feedburner:origLink>{A}</feedburner:origLink>"), A),
        "json-external": (json_feed(f'"external_url": "{A}"'), A),
    },
)
def test_link(document, url):
    assert only_item(document).url == url


@cases(
    ("document", "author"),
    {
        "mailbox-then-name": (rss("<author>ed@a.example (The Editor)</author>"), "The Editor"),
        "name-then-mailbox": (rss('<author>"The Editor" &lt;ed@a.example&gt;</author>'), "The Editor"),
        "unescaped-mailbox": (rss("<author>The Editor <ed@a.example></author>"), "The Editor"),
        "creator-beats-mailbox": (rss("<author>ed@a.example</author><dc:creator>Desk</dc:creator>"), "Desk"),
        "linked": (rss(f'<dc:creator><![CDATA[<a href="{A}">Desk</a>]]></dc:creator>'), "Desk"),
        "several": (
            atom("<author><name>Day</name></author><author><name>Night</name></author>"),
            "Day, Night",
        ),
        "the-feeds": (atom("", "<author><name>Desk</name></author>"), "Desk"),
        "the-sources": (
            atom("<source><author><name>Wire</name></author></source>", "<author>Desk</author>"),
            "Wire",
        ),
        "the-podcasts": (rss("", "<itunes:author>Desk</itunes:author>"), "Desk"),
        "json-1.0": (json_feed("", '"author": {"name": "Desk"},'), "Desk"),
        "none": (rss("<author> </author>"), None),
    },
)
def test_author(document, author):
    assert only_item(document).author == author


@cases(
    "document",
    {
        "lower-case-element": rss("<pubdate>Fri, 01 Mar 2024 09:00:00 GMT</pubdate>"),
        "first-that-is-readable": rss("<pubDate>0</pubDate><dc:date>2024-03-01T09:00:00Z</dc:date>"),
        "published": atom(
            "<updated>2025-01-01T00:00:00Z</updated><published>2024-03-01T09:00:00Z</published>"
        ),
        "else-updated": atom("<updated>2024-03-01T09:00:00Z</updated>"),
        "json-modified": json_feed('"date_modified": "2024-03-01T10:00:00+01:00"'),
    },
)
def test_date(document):
    assert only_item(document).published_at == MARCH_FIRST


@cases(
    ("document", "content", "summary"),
    {
        "full-text-and-teaser": (
            rss("<description>Soon</description><content:encoded>&lt;p&gt;All&lt;/p&gt;</content:encoded>"),
            "<p>All</p>",
            "<p>Soon</p>",
        ),
        "empty-full-text": (
            rss("<description>All</description><content:encoded> </content:encoded>"),
            "<p>All</p>",
            "",
        ),
        "stub-as-full-text": (
            rss(f"<description>{'a' * 600}</description><content:encoded>More</content:encoded>"),
            f"<p>{'a' * 600}</p>",
            "",
        ),
        "teaser-repeats-title": (
            rss("<title>T</title><description>T</description><content:encoded>All</content:encoded>"),
            "<p>All</p>",
            "",
        ),
        "plain-text": (
            rss(f"<description>Vec&lt;T&gt;\nnext\n\nSee {A}.</description>"),
            f'<p>Vec&lt;T&gt;<br>next</p><p>See <a href="{A}">{A}</a>.</p>',
            "",
        ),
        "escaped-twice": (
            rss("<description>&amp;lt;p&amp;gt;Hi&amp;lt;/p&amp;gt;</description>"),
            "<p>Hi</p>",
            "",
        ),
        "unescaped-html": (
            rss("<description>A <b>&lt;b&gt;</b><br/> z</description>"),
            "A <b>&lt;b&gt;</b><br> z",
            "",
        ),
        "atom-untyped-text": (atom("<content>Use &lt;b&gt; here</content>"), "<p>Use &lt;b&gt; here</p>", ""),
        "atom-untyped-html": (atom("<content>&lt;b&gt;Bold&lt;/b&gt;</content>"), "<b>Bold</b>", ""),
        "gallery": (
            rss("".join(f'<media:content url="/{name}.jpg"/>' for name in "ab")),
            '<p><img src="https://site.example/a.jpg"></p><p><img src="https://site.example/b.jpg"></p>',
            "",
        ),
        "sizes-are-no-gallery": (
            rss("".join(f'<media:content url="/{width}.jpg" width="{width}"/>' for width in (140, 460))),
            "",
            "",
        ),
        "atom-text": (atom('<content type="text">&lt;b&gt; bolds</content>'), "<p>&lt;b&gt; bolds</p>", ""),
        "atom-xhtml-prefixed": (
            atom(
                '<content type="xhtml" xmlns:h="http://www.w3.org/1999/xhtml">'
                '<h:div><h:a id="x"/>1 &lt; 2<h:br/>z</h:div></content>'
            ),
            '<a id="x"></a>1 &lt; 2<br>z',
            "",
        ),
        "atom-base64": (
            atom('<content type="text/html" mode="base64">PGI+eDwvYj4=</content>'),
            "<b>x</b>",
            "",
        ),
        "atom-file": (
            atom('<content type="image/png">AAAA</content><summary>Dot</summary>'),
            "<p>Dot</p>",
            "",
        ),
        "youtube": (
            atom(
                "<yt:videoId>abcdefghijk</yt:videoId>"
                "<media:group><media:description>Hi</media:description></media:group>"
            ),
            '<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe><p>Hi</p>',
            "",
        ),
        "json-text": (
            json_feed('"content_text": "a <b> c", "summary": "S"'),
            "<p>a &lt;b&gt; c</p>",
            "<p>S</p>",
        ),
    },
)
def test_body(document, content, summary):
    item = only_item(document)

    assert (item.content, item.summary) == (content, summary)


@cases(
    ("document", "base_url"),
    {
        "the-link": (rss(f"<link>{A}</link>"), A),
        "the-feed": (rss(""), URL),
        "behind-feedburner": (rss(f"<link>{B}</link><feedburner:origLink>{A}</feedburner:origLink>"), A),
        "xml-base-chain": (
            atom(f'<link href="{A}"/><content xml:base="b/">x</content>').replace(
                "<entry>", '<entry xml:base="/a/">'
            ),
            "https://site.example/a/b/",
        ),
    },
)
def test_base_of_content(document, base_url):
    assert only_item(document).base_url == base_url


@cases(
    ("document", "enclosures", "image_url"),
    {
        "podcast": (
            rss(
                f'<enclosure url="{A}" type="audio/mpeg" length="12"/>'
                "<itunes:duration>1:02:03</itunes:duration>"
                f'<media:content url="{A}" type="audio/mpeg"/><itunes:image href="{B}"/>'
            ),
            [Enclosure(A, "audio/mpeg", 12, 3723)],
            B,
        ),
        "sloppy": (
            rss(f'<enclosure url="/a b.mp3?x=1" length="{"9" * 30}"/><enclosure url=""/>'),
            [Enclosure("https://site.example/a%20b.mp3?x=1", "audio/mpeg")],
            None,
        ),
        "one-of-a-group": (
            rss(
                f'<media:group><media:content url="{B}" type="video/webm"/>'
                f'<media:content url="{A}" type="video/mp4" isDefault="true" duration="9"/></media:group>'
            ),
            [Enclosure(A, "video/mp4", None, 9)],
            None,
        ),
        "widest-thumbnail": (
            rss(f'<media:thumbnail url="{B}" width="9"/><media:thumbnail url="{A}" width="90"/>'),
            [],
            A,
        ),
        "picture": (rss(f'<media:content url="{A}" medium="image"/>'), [], A),
        "atom": (
            atom(f'<link rel="enclosure" href="{A}" type="audio/ogg" length="0"/>'),
            [Enclosure(A, "audio/ogg")],
            None,
        ),
    },
)
def test_media(document, enclosures, image_url):
    item = only_item(document)

    assert (list(item.enclosures), item.image_url) == (enclosures, image_url)


def test_tags_are_distinct_and_bounded():
    many = "".join(f"<category>{n}</category>" for n in range(99))

    tags = only_item(rss(f"<category>Tea</category><category>tea</category><category/>{many}")).tags

    assert (tags[:2], len(tags)) == (("Tea", "0"), 50)


def test_long_guids_stay_distinct():
    first, second = (only_item(rss(f"<guid>{'g' * 9000}{n}</guid>")).guid for n in (1, 2))

    assert first != second
    assert len(first) == 64


@pytest.mark.parametrize(
    ("hints", "seconds"),
    [
        ("<ttl>90</ttl>", 5400),
        ("<sy:updatePeriod> daily </sy:updatePeriod><sy:updateFrequency>4</sy:updateFrequency>", 21600),
        ("<sy:updatePeriod>hourly</sy:updatePeriod><sy:updateFrequency>0</sy:updateFrequency>", 3600),
        ("<ttl>-1</ttl>", None),
        ("<ttl>999999999999999999</ttl>", 31536000),
    ],
)
def test_refresh_hint(hints, seconds):
    assert read(rss("", hints)).refresh_seconds == seconds


@cases(
    ("document", "kind"),
    {
        "rss": (
            rss(
                "<guid>1</guid>",
                f"<image><title>Logo</title><url>{B}</url></image>"
                f'<atom:link rel="self" href="{URL}"/>'
                f"<title>T</title><link>{A}</link><description>D</description><language>pt_BR</language>",
            ),
            "rss",
        ),
        "rdf": (
            '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">'
            f'<channel xml:lang="pt-BR"><title>T</title><link>{A}</link>'
            "<description>D</description></channel>"
            f'<image><url>{B}</url></image><item r:about="1"/></r:RDF>',
            "rss",
        ),
        "atom": (
            atom(
                "<id>1</id>",
                f'<title>T</title><link href="{A}"/><subtitle>D</subtitle><logo>/logo</logo><icon>{B}</icon>',
            ).replace("<feed", '<feed xml:lang="pt-BR"'),
            "atom",
        ),
        "json": (
            json_feed(
                '"id": 1, "tags": null, "title": [], "attachments": [3]',
                f'"title": "T", "home_page_url": "{A}", "description": "D", '
                f'"favicon": "{B}", "language": "pt-BR",',
            ),
            "json",
        ),
    },
)
def test_whole_feed(document, kind):
    item = Item(guid="1", base_url=A if kind == "rss" else URL, language="pt-BR")

    hub = HubLinks(topic_url=URL if 'rel="self"' in document else None)

    assert read(document) == Feed(kind, "T", A, "D", B, "pt-BR", None, [item], hub=hub)
