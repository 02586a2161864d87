import re
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import text_of
from tests.formats.tables import cases

SITE = "https://a.example"
BASE = f"{SITE}/posts/1"
REL = 'rel="noopener noreferrer"'
YOUTUBE = (
    '<a href="https://www.youtube.com/watch?v=abc" data-embed="https://www.youtube-nocookie.com/embed/abc">'
)


@cases(
    "html",
    {
        "code": '<pre><code class="language-c++">if (a &lt; b) "&lt;img src="x"&gt;"\n  go();</code></pre>',
        "table": '<table><tbody><tr><th scope="row">A</th><td colspan="2">B</td></tr></tbody></table>',
        "figure": f'<figure><img src="{SITE}/a.png" alt="1 &gt; &quot;0&quot;">'
        "<figcaption>A</figcaption></figure>",
        "details": '<details open=""><summary>A</summary>B</details>',
        "direction": '<p dir="rtl" lang="he">שלום</p>',
        "math": '<math display="block"><msup><mi>x</mi><mn>2</mn></msup></math>',
        "mail-link": f'<a href="mailto:a@b.example" {REL}>Write</a>',
        "inline-image": f'<img src="data:image/png;base64,{"A" * 300}">',
    },
)
def test_kept_as_it_is(html):
    assert sanitize(html, BASE) == html


@cases(
    ("html", "clean"),
    {
        "scripts": (
            '<p onclick="x()" style="top:0" class="a">A<script>x()</script><style>p{}</style></p>',
            "<p>A</p>",
        ),
        "self-closed-script": ('<script src="a.js"/><p>A</p>', "<p>A</p>"),
        "script-link": ('<a href=" Java\tScript:x()">A</a>', "<a>A</a>"),
        "data-link": ('<a href="data:text/html,x">A</a>', "<a>A</a>"),
        "form": ('<form action="/x"><input name="a">A</form><svg><title>B</title></svg>', "A"),
        "whole-page": ('<html><head><title>T</title><base href="//b.example"></head><body>A', "A"),
        "unstorable": ("a\0b\ud800", "ab"),
        "code-classes": (
            '<code class="hljs lang-py x">A</code><pre class="x">B</pre>',
            '<code class="language-py">A</code><pre>B</pre>',
        ),
        "relative-link": (
            '<a href="../p?a=1&copy=2" target="_top">A</a>',
            f'<a href="{SITE}/p?a=1&amp;copy=2" {REL}>A</a>',
        ),
        "srcset": (
            '<img srcset="a,b.jpg 1x,/c.jpg 2x, javascript:x() 3x">',
            f'<img src="{SITE}/posts/a,b.jpg" srcset="{SITE}/posts/a,b.jpg 1x, {SITE}/c.jpg 2x">',
        ),
        "video": (
            '<video autoplay poster="/p.jpg"><source src="//b.example/v.mp4"></video>',
            f'<video poster="{SITE}/p.jpg" controls="" preload="none"><source src="https://b.example/v.mp4"></video>',
        ),
        "lazy-image": (
            '<img src="data:image/gif;base64,R0l" data-src="/a.jpg" width="1" height="1">',
            f'<img src="{SITE}/a.jpg">',
        ),
        "lazy-with-its-copy": (
            '<img data-lazy-src="/a.jpg"><noscript><img src="/a.jpg"></noscript>',
            f'<img src="{SITE}/a.jpg">',
        ),
        "noscript-image": (
            '<img><noscript><img src="/a.jpg"></noscript><noscript>Enable it</noscript>',
            f'<img src="{SITE}/a.jpg">',
        ),
        "pixels": (
            'A<img src="/t" width="1" height="1"><img src="/u" style="display: none">'
            '<img src="https://pixel.wp.com/g.gif">',
            "A",
        ),
        "bordered-image": ('<img src="/a" style="border-width:1px">', f'<img src="{SITE}/a">'),
        "emoji-picture": ('<img src="https://s.w.org/images/core/emoji/1.png" alt="🦉">', "🦉"),
        "footnote": (
            '<a href="#n" name="r">1</a><p id="n">N</p>',
            '<a href="#lp-n" name="lp-r">1</a><p id="lp-n">N</p>',
        ),
        "footnote-by-address": (
            f'<a href="{BASE}#n">1</a><a href="{BASE}#comments">2</a><p id="n">N</p>',
            f'<a href="#lp-n">1</a><a href="{BASE}#comments" {REL}>2</a><p id="lp-n">N</p>',
        ),
        "youtube": (
            '<iframe src="//www.youtube.com/embed/abc?autoplay=1" title="A &lt;b>">No frames</iframe>',
            f"{YOUTUBE}A &lt;b&gt;</a>",
        ),
        "frame-left-open": (
            '<iframe src="https://youtube.com/embed/abc"/><p>A</p>',
            f"{YOUTUBE}Watch on YouTube</a><p>A</p>",
        ),
        "vimeo": (
            '<iframe src="https://player.vimeo.com/video/12?h=ab&x=1"></iframe>',
            '<a href="https://vimeo.com/12/ab" data-embed="https://player.vimeo.com/video/12?h=ab">'
            "Watch on Vimeo</a>",
        ),
        "other-frame": (
            '<iframe src="https://youtube.com.b.example/embed/abc" title="Map"></iframe>',
            f'<a href="https://youtube.com.b.example/embed/abc" {REL}>Map</a>',
        ),
        "unseen-frames": ('<iframe src="/t" width="0" height="0"></iframe><iframe srcdoc="x"></iframe>', ""),
        "forged-embed": (
            '<a data-embed="https://b.example/">A</a><p data-embed="x">B</p>',
            "<a>A</a><p>B</p>",
        ),
    },
)
def test_cleaned_once_and_for_all(html, clean):
    assert sanitize(html, BASE) == clean
    assert sanitize(clean, BASE) == clean


def test_relative_addresses_are_dropped_without_a_base():
    assert sanitize('<a href="/a">A</a><img src="b.png">', None) == "<a>A</a>"


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<ul><li>", "<span><div></span>", "<div><!--</div>-->"])
def test_deep_nesting_is_flattened_and_keeps_its_text(opening):
    clean = sanitize(f"before {opening * 5000}deep{'</div>' * 5000} after", BASE)

    assert text_of(clean).split() == ["before", "deep", "after"]
    assert max(accumulate(-1 if slash else 1 for slash in re.findall("<(/?)", clean))) <= 256


def test_a_long_sloppy_article_is_not_mistaken_for_a_deep_one():
    clean = sanitize("<p><span>a<ul><li>b<li><b>c</b></ul><table><tr><td>d<td>e</table>" * 400, BASE)

    assert [clean.count(tag) for tag in ("<ul>", "<li>", "<b>", "<td>")] == [400, 800, 400, 800]


FRAGMENTS = st.sampled_from(
    [
        *"<>\"' &=x",
        "<a ",
        "<img ",
        "<iframe ",
        "<embed ",
        "<video ",
        "<source ",
        "<pre ",
        "<math>",
        "<mtext>",
        "<svg>",
        "<table>",
        "<noscript>",
        "</noscript>",
        "<style>",
        "<script>",
        "</a>",
        "<!--",
        "-->",
        "href=",
        "src=",
        "srcset=",
        "poster=",
        "title=",
        "data-src=",
        "data-embed=",
        "style=x ",
        "class=x ",
        "id=x ",
        "onerror=x ",
        "javascript:x",
        "data:x",
        "/p ",
        "&quot;",
        "&lt;",
    ]
)


@given(st.lists(FRAGMENTS, max_size=25).map("".join))
@settings(derandomize=True, max_examples=500, deadline=None)
def test_another_parser_finds_nothing_active(html):
    for node in LexborHTMLParser(sanitize(html, BASE)).css("*"):
        assert node.tag not in ("script", "style", "iframe", "embed", "svg", "noscript")
        for name, value in node.attributes.items():
            assert not name.startswith(("on", "style", "class", "data-"))
            if name in ("href", "src", "srcset", "poster"):
                assert value.startswith(("https://", "#lp-"))


def test_a_very_long_text_is_unchanged():
    html = f"<p>{'© a&nbsp;b &amp; c ' * 5_000}</p>"

    assert sanitize(html, None) == html
