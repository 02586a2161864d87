import subprocess
import sys

from leafpost.formats.html import stored
from leafpost.formats.html.sanitize import sanitize
from tests.formats.tables import cases

SITE = "https://a.example"


@cases(
    ("html", "text"),
    {
        "blocks": ("<h2>A</h2><p>b<br>c</p><ul><li>d</li><li>e</li></ul>", "A\nb\nc\nd\ne"),
        "cells": ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        "inline": ('<p>un<b>believ</b><a title="a>b">able</a></p>', "unbelievable"),
        "entities": ("<p>a&nbsp;\n &lt;p&gt; &amp;lt; &eacute;</p>", "a <p> &lt; é"),
        "ruby": ("<ruby>京<rt>きょう</rt>都<rt>と</rt></ruby>", "京都"),
        "embed-label": ('<iframe src="https://youtube.com/embed/a"></iframe>Words', "Words"),
    },
)
def test_text_of(html, text):
    assert stored.text_of(sanitize(html, SITE)) == text


@cases(
    ("text", "excerpt"),
    {
        "fits": ("one\ntwo  three", "one two three"),
        "cut-at-a-word": ("one two, three four", "one two…"),
        "no-spaces": ("字" * 20, "字" * 12 + "…"),
        "many-short-words": ("a " * 20, "a a a a a a…"),
    },
)
def test_excerpt(text, excerpt):
    assert stored.excerpt(text, limit=13) == excerpt


@cases(
    ("text", "minutes"),
    {
        "empty": ("", 0),
        "a-word": ("Hi", 1),
        "words": (" ".join(["word"] * 1000), 5),
        "chinese": ("字" * 1900, 5),
    },
)
def test_reading_minutes(text, minutes):
    assert stored.reading_minutes(text) == minutes


@cases(
    ("html", "image"),
    {
        "none": ("<p>A</p>", None),
        "not-decoration": (
            '<img src="/s.png" width="16"><img src="/emoji/a.png"><img src="/b?c&d">',
            f"{SITE}/b?c&d",
        ),
    },
)
def test_lead_image(html, image):
    assert stored.lead_image(sanitize(html, SITE)) == image


def test_only_images_are_rewritten():
    html = sanitize(
        '<picture><source srcset="/a 1x, /b,c 2x"><img src="/d?e&f" alt=" src=&quot;/no&quot;"></picture>'
        '<video src="/no" poster="/a"><source src="/no"></video><code>&lt;img src="/no"&gt;</code>',
        SITE,
    )

    rewritten = stored.with_images(html, lambda address: f'/p?"&{address.removeprefix(SITE)}')

    assert stored.image_addresses(html) == [f"{SITE}/a", f"{SITE}/b,c", f"{SITE}/d?e&f"]
    assert rewritten == (
        '<picture><source srcset="/p?&quot;&amp;/a 1x, /p?&quot;&amp;/b,c 2x">'
        '<img src="/p?&quot;&amp;/d?e&amp;f" alt=" src=&quot;/no&quot;"></picture>'
        f'<video src="{SITE}/no" poster="/p?&quot;&amp;/a" controls="" preload="none">'
        f'<source src="{SITE}/no"></video><code>&lt;img src="/no"&gt;</code>'
    )


def test_what_the_server_imports_loads_no_parser():
    light = ("feeds.model", "urls", "images", "html.stored", "opml", "discovery", "dates")
    imports = ", ".join(f"leafpost.formats.{name}" for name in light)

    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {imports}; print(*sys.modules)"], text=True
    )

    assert {"lxml", "nh3", "selectolax", "w3lib", "dateparser"}.isdisjoint(loaded.split())
