import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.domain.errors import InvalidFieldError, TooLargeError
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import text_of
from leafpost.formats.pages.model import UnreadablePageError
from leafpost.formats.pages.read import check_selector, is_challenge, read_document

URL = "https://paper.example/2024/tides"
FIRST = "The tide comes in twice a day along this coast, and the people who live here set their clocks by it."
SECOND = "Nobody remembers a year in which the harbour froze, though every winter somebody says that it will."
THIRD = (
    "In spring the boats go out before dawn, and they come back heavy enough to sit low in the grey water."
)
LAST = "By autumn the visitors have left, and the town belongs once more to the gulls and to those who stay."
PROSE = "\n".join([FIRST, SECOND, THIRD, LAST])


def page(middle="", *, head="", before="", after="", outside=""):
    return f"""<!doctype html><html><head>{head}</head><body>
    <nav><a href="/">Home</a> <a href="/news">News</a></nav>
    <article>{before}<p>{FIRST}</p><p>{SECOND}</p>{middle}<p>{THIRD}</p><p>{LAST}</p>{after}</article>
    {outside}<footer><p>Printed by the Paper Company</p></footer></body></html>"""


def read(html, selector=None, url=URL):
    return read_document(html.encode(), url, "text/html", selector)


IMAGE = '<img src="https://paper.example/a.jpg">'
UNCHANGED = {
    "heading": "<h2>Winter</h2>",
    "heading-named-like-furniture": '<h2 id="lp-comments">Comments</h2>',
    "code": '<pre><code class="language-py">if a &lt; b:\n\n    go()  # now\n</code></pre>',
    "table": "<table><tbody><tr><th>Day</th><td>1</td></tr><tr><th>Night</th><td></td></tr></tbody></table>",
    "list": "<ol><li>Ebb<ul><li>Low</li></ul></li><li>Flow</li></ol>",
    "quote": "<blockquote><p>Wait.</p><footer>A pilot</footer></blockquote>",
    "figure": f"<figure>{IMAGE}<figcaption>The quay</figcaption></figure>",
    "formula": "<math><mi>x</mi></math>",
}


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        *(pytest.param(markup, markup, id=name) for name, markup in UNCHANGED.items()),
        pytest.param('<img src="data:," data-src="/a.jpg">', IMAGE, id="lazy-image"),
        pytest.param('<img src="/blank.gif" data-full-size="/a.jpg">', IMAGE, id="unknown-lazy-loader"),
        pytest.param(
            '<img src="/placeholder.png"><noscript><img src="/a.jpg"></noscript>',
            f"<span>{IMAGE}</span>",
            id="noscript-image",
        ),
        pytest.param(
            '<picture><source srcset="/a.webp"><img src="/a.jpg"></picture>',
            f'<picture><source srcset="https://paper.example/a.webp">{IMAGE}</picture>',
            id="picture",
        ),
        pytest.param(
            '<div><img src="/a.jpg"><p class="wp-caption-text">The quay</p></div>',
            f"<div>{IMAGE}<figcaption>The quay</figcaption></div>",
            id="caption-by-class",
        ),
        pytest.param(
            '<div class="language-sh"><pre><span class="lnt">1</span><i class="comment"># a</i></pre></div>',
            '<div><pre class="language-sh"><i># a</i></pre></div>',
            id="highlighted-code",
        ),
        pytest.param('<h2>Winter<a href="#w">¶</a></h2>', "<h2>Winter</h2>", id="permalink-sign"),
        pytest.param(
            '<p>Ask <span class="related">the pilot</span> first.</p>',
            "<p>Ask <span>the pilot</span> first.</p>",
            id="words-within-a-sentence",
        ),
        pytest.param(
            '<iframe src="https://www.youtube.com/embed/abc"></iframe>',
            '<a href="https://www.youtube.com/watch?v=abc" '
            'data-embed="https://www.youtube-nocookie.com/embed/abc">Watch on YouTube</a>',
            id="video",
        ),
        pytest.param(
            '<iframe src="https://maps.example/m/1"></iframe>',
            '<a href="https://maps.example/m/1" rel="noopener noreferrer">maps.example</a>',
            id="other-frame",
        ),
        pytest.param('<p onclick="x()">Hi<script>x()</script></p>', "<p>Hi</p>", id="sanitised"),
    ],
)
def test_the_articles_own_markup_is_kept(markup, kept):
    expected = f"<p>{FIRST}</p><p>{SECOND}</p>{kept}<p>{THIRD}</p><p>{LAST}</p>"
    assert read(page(markup)).content == expected


OTHER = '<a href="/2024/storms">Storms that the town remembers best</a>'


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param({"middle": '<div class="shareBar"><p>Tell your friends</p></div>'}, id="share-bar"),
        pytest.param({"middle": '<div>Advertisement<img src="/b.jpg"></div>'}, id="advert"),
        pytest.param({"middle": f"<p>Read more: {OTHER}</p>"}, id="pointer"),
        pytest.param({"middle": f"<h3>Related stories</h3><ul><li>{OTHER}</li></ul>"}, id="list-of-teasers"),
        pytest.param({"middle": f"<aside><h4>{OTHER}</h4><p>{'It blew. ' * 9}</p></aside>"}, id="teaser-box"),
        pytest.param({"middle": '<p style="display: none">Thank you!</p>'}, id="hidden"),
        pytest.param({"middle": '<p><a href="/n">Sign up</a> for our newsletter.</p>'}, id="newsletter"),
        pytest.param({"before": "<h1>Tides</h1>", "head": "<title>Tides | Paper</title>"}, id="title"),
        pytest.param({"before": "<p>Posted on 3 May 2024</p>"}, id="dateline"),
        pytest.param({"after": "<p>Follow us on Twitter.</p><h3>Your turn</h3>"}, id="closing-appeal"),
        pytest.param(
            {"outside": f'<div id="comments"><p>{"I agree with it. " * 40}</p></div>'}, id="comments"
        ),
    ],
)
def test_furniture_is_left_out(parts):
    assert text_of(read(page(**parts)).content) == PROSE


def test_footnotes_outside_the_article_come_along():
    notes = '<div class="footnotes"><ol><li id="n1">Roughly.</li></ol></div>'
    content = read(page('<p>Twice<sup><a href="#n1">1</a></sup></p>', outside=notes)).content
    assert '<sup><a href="#lp-n1">1</a></sup>' in content
    assert content.endswith('<ol><li id="lp-n1">Roughly.</li></ol></div>')


PARAGRAPHS = "".join(f"<p>{line}</p>" for line in PROSE.split("\n"))
LONG = " ".join([FIRST, SECOND, THIRD, LAST] * 2)


def linked_data(json):
    return f'<script type="application/ld+json">{json}</script>'


@pytest.mark.parametrize(
    ("html", "text"),
    [
        pytest.param("<p>Back at five.</p>", "Back at five.", id="short"),
        pytest.param("<title>Hi</title><h1>Hi</h1>", "Hi", id="only-a-heading"),
        pytest.param(f"<title>T</title><article>{PARAGRAPHS}</article>", PROSE, id="no-body-tag"),
        pytest.param(f"<html><body></body></html>{PARAGRAPHS}", PROSE, id="after-the-end-tag"),
        pytest.param(f"<body><form>{PARAGRAPHS}</form>", PROSE, id="all-in-a-form"),
        pytest.param(f"<body><div hidden><p>{LONG}</p></div>", LONG, id="hidden-until-scripts-run"),
        pytest.param(f"<body><noscript><p>{LONG}</p></noscript>", LONG, id="only-without-scripts"),
        pytest.param(
            linked_data(f'{{"@type":"Article","articleBody":"{LONG}"}}'), LONG, id="only-in-json-ld"
        ),
        pytest.param(
            '<p>A&#12;b&#x1f;c&#10;&#33;<img data-x="&#1;a.jpg">', "A b c !", id="control-references"
        ),
        pytest.param("<div>" * 5000 + FIRST, FIRST, id="deep"),
    ],
)
def test_unusual_pages_are_read(html, text):
    assert text_of(read(html).content) == text


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


GRAPH = linked_data(
    """{"@graph": [{"@type": "Person", "@id": "#a", "name": "Ann"}, {"@type": ["NewsArticle"],
    "headline": "Ebb &amp; flow", "author": [{"@id": "#a"}, "Bo"], "datePublished": "2024-05-03"}]}"""
)


@pytest.mark.parametrize(
    ("head", "field", "value"),
    [
        pytest.param("<title>Tides - Paper</title>", "title", "Tides", id="title-without-site"),
        pytest.param("<title>Tides - a history</title>", "title", "Tides - a history", id="title-with-dash"),
        pytest.param("<title>X</title>" + meta("og:title", "Tides"), "title", "Tides", id="open-graph-title"),
        pytest.param(GRAPH, "title", "Ebb & flow", id="json-ld-title"),
        pytest.param(GRAPH, "author", "Ann, Bo", id="json-ld-authors"),
        pytest.param(GRAPH, "published_at", 1714694400, id="json-ld-date"),
        pytest.param(linked_data("{oops") + meta("author", "By Ann"), "author", "Ann", id="broken-json-ld"),
        pytest.param(
            meta("article:author", "https://a.example/ann"), "author", None, id="address-is-no-name"
        ),
        pytest.param(
            meta("article:published_time", "2024-05-03T02:00+02:00"), "published_at", 1714694400, id="date"
        ),
        pytest.param(meta("og:locale", "pt_BR"), "language", "pt-BR", id="language"),
        pytest.param(meta("og:image", "/a.jpg"), "image_url", "https://paper.example/a.jpg", id="image"),
        pytest.param(meta("og:image", "javascript:x()"), "image_url", None, id="image-is-no-script"),
    ],
)
def test_metadata(head, field, value):
    assert getattr(read(page(head=head)), field) == value


def test_base_element_settles_addresses():
    found = read(page('<img src="a.jpg">', head='<base href="https://files.example/x/">'))
    assert found.image_url == "https://files.example/x/a.jpg"


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        pytest.param("footer p", "Printed by the Paper Company", id="outside-the-article"),
        pytest.param("article, article p", f"{FIRST}\n{SECOND}\nA B\n{THIRD}\n{LAST}", id="nested-once"),
        pytest.param("table > tbody td", "A\nB", id="the-browsers-tree"),
        pytest.param("nav", "Home News", id="what-is-usually-left-out"),
    ],
)
def test_selector_picks_the_content(selector, text):
    assert text_of(read(page("<table><tr><td>A<td>B</table>"), selector).content) == text


def test_selected_content_may_refer_to_control_characters():
    assert read('<p><img data-x="/a&#1;.jpg">', "p").content == f"<div><p>{IMAGE}</p></div>"


def test_selector_that_matches_nothing():
    with pytest.raises(UnreadablePageError, match="matches the selector #story"):
        read(page(), "#story")


@pytest.mark.parametrize("selector", ["", "p >", "[a=", "//div", "p" * 501])
def test_bad_selectors_are_refused(selector):
    with pytest.raises(InvalidFieldError) as raised:
        check_selector(selector)
    assert list(raised.value.fields) == ["selector"]


@pytest.mark.parametrize(
    ("url", "head", "player"),
    [
        pytest.param(
            "https://youtu.be/abc?t=9", "", "www.youtube-nocookie.com/embed/abc?start=9", id="short"
        ),
        pytest.param(
            "https://m.youtube.com/watch?a=1&v=abc", "", "www.youtube-nocookie.com/embed/abc", id="watch"
        ),
        pytest.param("https://vimeo.com/12/ab", "", "player.vimeo.com/video/12?h=ab", id="unlisted-vimeo"),
        pytest.param(
            URL,
            meta("og:video", "https://player.vimeo.com/video/7"),
            "player.vimeo.com/video/7",
            id="declared",
        ),
    ],
)
def test_video_pages(url, head, player):
    found = read(f"<title>Tides</title>{meta('og:description', 'A film.')}{head}<p>Menu</p>", url=url)
    assert (found.kind, found.title, text_of(found.content)) == ("video", "Tides", "A film.")
    assert f'data-embed="https://{player}"' in found.content.partition("</p>")[0]


def test_an_article_with_a_video_stays_an_article():
    head = meta("og:video", "https://player.vimeo.com/video/7")
    assert read(page(f"<p>{LONG}</p>", head=head)).kind == "article"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        pytest.param(" \n", "no text", id="blank"),
        pytest.param('<body><div id="app"></div><script>go()</script>', "no text", id="built-by-scripts"),
        pytest.param("<p>Please enable JavaScript to go on.</p>", "needs JavaScript", id="asks-for-scripts"),
        pytest.param("<title>Just a moment...</title><p>Wait</p>", "robot check", id="challenge"),
        pytest.param("<p>Please verify you are a human.</p>", "robot check", id="robot-check"),
        pytest.param("<p>We use cookies.</p><button>Fine</button>", "consent", id="consent-wall"),
        pytest.param('<?xml version="1.0"?><rss version="2.0">', "is a feed", id="feed"),
        pytest.param("<br>" * 700_000, "elements", id="too-many-elements"),
        pytest.param("<p" + " a=1" * 2000 + ">Hi", "attributes", id="too-many-attributes"),
    ],
)
def test_unreadable_pages_say_why(html, cause):
    with pytest.raises(UnreadablePageError, match=cause):
        read(html)


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="10 MiB"):
        read("<p>" + "a" * 10 * 2**20)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        pytest.param("<title>Just a moment…</title>", True, id="by-title"),
        pytest.param("<script>window._cf_chl_opt={}</script>", True, id="by-script"),
        pytest.param("<title>Just a moment of calm</title><p>Hi</p>", False, id="similar-title"),
        pytest.param(page(f"<code>_cf_chl_opt</code><p>{LONG * 3}</p>"), False, id="article-about-walls"),
        pytest.param(
            '<script src="/cdn-cgi/challenge-platform/x.js"></script><p>Hi', False, id="sensor-only"
        ),
    ],
)
def test_is_challenge(html, expected):
    assert is_challenge(html.encode()) is expected


TAGS = """p div article h1 h2 pre table tr td ul li a figure figcaption noscript picture img iframe script svg
    body head html title form button frameset math span aside"""
ATTRIBUTES = [
    "",
    " hidden",
    ' class="caption"',
    ' class="footnotes" id="n"',
    ' href="#n"',
    ' src="//["',
    " \x01=1",
]
PIECES = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS.split())),
    st.sampled_from([FIRST, LAST, "&#1;", "&#12;", "&#xffff;", "<!--", "\x00", "Advertisement", "<o:p>"]),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES, max_size=30))
def test_any_markup_gives_sanitised_content_or_a_plain_refusal(pieces):
    try:
        content = read("".join(pieces)).content
    except UnreadablePageError:
        return
    assert "<script" not in content
    assert text_of(sanitize(content, URL)).split() == text_of(content).split()
