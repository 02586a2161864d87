"""A newsletter's HTML, flattened."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.mails import part, shown
from tests.formats.tables import cases

LONG = (
    "A sentence that goes on for long enough to be the text of a column, and no value in a table of data. "
    * 2
)
LONG = LONG.strip()
PHOTO = '<img src="https://b.c/p.jpg" alt="P" width="300">'
ICON = '<img src="https://b.c/i.png" alt="I" width="24">'
OTHER_ICON = ICON.replace("i.png", "j.png")
LINK = '<a href="https://b.c/?t=1&amp;utm_source=x">'


def table(*rows, attributes=""):
    cells = ("".join(cell if cell.startswith("<th") else f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table{attributes}>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def data(*rows):
    return table(*rows).replace("<table>", "<table><tbody>").replace("</table>", "</tbody></table>")


def flattened(html):
    return shown(part("text/html; charset=utf-8", html)).replace("\u2002 ", " | ")


PRICES = (["<th>Item</th>", "<th>Price</th>"], ["Tea", "2"], [LONG, ""])
GRID = (["Tea", "2"], ["Coffee", "3"])


@cases(
    ("html", "flat"),
    {
        "nested": (table([table(["&nbsp;", table(["One"], [""], ["Two"]), ""])]), "<p>One</p><p>Two</p>"),
        "columns": (table([LONG, LONG], [LONG, LONG]), f"<p>{LONG}</p>" * 4),
        "cards": (table([PHOTO, "A"], [PHOTO, "B"]), f"<p>{PHOTO}</p><p>A</p><p>{PHOTO}</p><p>B</p>"),
        "columns-in-th": (table([f"<th>{LONG}</th>", "<th>B</th>"]), f"<p>{LONG}</p><p>B</p>"),
        "icons-share-a-line": (
            table([table([ICON]), "Like", table(["Share"])]),
            f"<p>{ICON} | Like | Share</p>",
        ),
        "icons-in-tables-of-their-own": (
            f"{table([ICON])}{table([OTHER_ICON])}A",
            f"<p>{ICON} | {OTHER_ICON}</p><p>A</p>",
        ),
        "number-of-a-note": (f"{LINK}12</a><p>Note</p>", f"<p>{LINK}12</a> | Note</p>"),
        "bullets": (table(["•", "A"], ["2.", f"<p>{LONG}<p>B"]), f"<p>• | A</p><p>2. | {LONG}</p><p>B</p>"),
        "menu": (table(*[[f"{LINK}A</a>"] * 2] * 2), f"<p>{LINK}A</a> | {LINK}A</a></p>" * 2),
        "button": (f"{LINK}{table(['<b>Confirm</b>'])}</a>", f"<p>{LINK}<strong>Confirm</strong></a></p>"),
        "data-with-headers": (table([f"Hi{table(*PRICES)}"]), f"<p>Hi</p>{data(*PRICES)}"),
        "data-without": (table(*GRID), data(*GRID)),
        "data-in-wrappers": (table(["<p>Tea</p>", table(["2"])], GRID[1]), data(*GRID)),
        "data-called-layout": (
            table(*GRID, attributes=' role="presentation"'),
            "<p>Tea | 2</p><p>Coffee | 3</p>",
        ),
        "caption": (
            table(*GRID).replace("<table>", "<table><caption>C</caption>"),
            data(*GRID).replace("<table>", "<table><caption>C</caption>"),
        ),
        "outlook": (
            "<!--[if mso]><table><tr><td>Old<![endif]--><!--[if !mso]><!-->New<!--<![endif]-->"
            "<![if !mso]> too<![endif]><o:p></o:p><xml><o:PixelsPerInch>96</o:PixelsPerInch></xml>",
            "<p>New too</p>",
        ),
        "mjml-column": (
            '<div style="font-size:0px">\n<div style="font-size:13px">One</div></div>',
            "<p>One</p>",
        ),
        "large-text-is-a-heading": ('<div style="font-size:21pt">News</div>Text', "<h2>News</h2><p>Text</p>"),
        "picture-is-no-heading": (f"<h1>{PHOTO}</h1><h2><div>A</div></h2>", f"<p>{PHOTO}</p><h2>A</h2>"),
        "styled-emphasis": (
            '<b style="font-weight:normal">a <span style="font-weight:700">b</span> <i>c</i></b>',
            "<p>a <strong>b</strong> <em>c</em></p>",
        ),
        "line-breaks": ("<br>a<br>b<br> <br><br>c<br>", "<p>a<br>b</p><p>c</p>"),
        "lists": (
            '<ol start="3"><li><p>a</p><li>b<ul><li>c</ul><li> </ol>',
            '<ol start="3"><li>a</li><li><p>b</p><ul><li>c</li></ul></li></ol>',
        ),
        "code": ("<pre><code>a\n  <span>&lt;b</span></code></pre>", "<pre><code>a\n  &lt;b</code></pre>"),
        "rules": ("<hr>a<hr><div><hr></div>b<hr>", "<p>a</p><hr><p>b</p>"),
        "footnote": (
            'A<a href="#n">1</a><div id="n"><p id="x">Note</div>',
            '<p>A<a href="#lp-n">1</a></p><p><span id="lp-n"></span>Note</p>',
        ),
        "base": ('<base href="https://b.c/"><a href="a">A</a>', '<p><a href="https://b.c/a">A</a></p>'),
        "joiners-within-words": (
            "می\u200c<b>روم</b> 👩\u200d💻",
            "<p>می\u200c<strong>روم</strong> 👩\u200d💻</p>",
        ),
        "scripts": ('<script>x</script><a href="javascript:x" onclick="x">A</a>', "<p><a>A</a></p>"),
    },
)
def test_layout(html, flat):
    assert flattened(html) == flat


@cases(
    "html",
    {
        "display": '<div style="DISPLAY : none !important"><p>Preview</p></div>',
        "collapsed": '<div style="max-height:0;overflow:hidden">Preview</div>',
        "transparent": '<span style="opacity:0">Preview</span>',
        "tiny": '<span style="font-size:1px">Preview</span>',
        "by-class": '<style>/* a */ b, span.pre {display:none}</style><span class="x pre">Preview</span>',
        "for-phones": "<style>.m{display:none}@media (width<9px){.m{display:block}}</style><p class=m>A</p>",
        "after-an-import": "<style>@import url(a?w@4;7); .p{display:none}</style><p class=p>Preview</p>",
        "padding": "<div>" + "&#847;&zwnj;&nbsp;&#8199;&shy; " * 50 + "</div>",
        "title": "<title>Issue 1</title>",
        "pixel": '<img src="https://b.c/a.gif" width="1" height="1">',
        "pixel-by-style": '<img src="https://b.c/a" style="height:1px !important">',
        "pixel-by-address": '<img src="https://b.c/track/open.php?u=1">',
        "spacer": f'{LINK}<img src="https://b.c/spacer.gif" width="600" height="20"></a>',
    },
)
def test_what_is_not_meant_to_be_seen_goes(html):
    assert flattened(f"{html}<p>Text</p>") == "<p>Text</p>"


@cases(
    "html",
    {
        "hidden-in-outlook": '<p style="mso-hide:all">Text</p>',
        "hidden-on-phones": '<style>@media (max-width:9px){.d{display:none}}</style><p class="d">Text</p>',
        "shown-again": '<style>.d{display:none}</style><p class="d" style="display:block">Text</p>',
        "called-preheader": '<p class="preheader">Text</p>',
    },
)
def test_what_only_looks_hidden_stays(html):
    assert flattened(html) == "<p>Text</p>"


_NAMES = ["table", "tr", "td", "th", "caption", "div", "p", "b", "ul", "li", "h1", "pre", "blockquote", "a"]
_PIECES = [*(f"<{end}{name}>" for name in _NAMES for end in ("", "/")), LINK, ICON, PHOTO, "<br>", "<hr>"]
_PIECES += ["@", "<td>@", "<tr><td>@<td>@", "<table><tr><th>@<th>@"] * 4


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=40).map("".join))
def test_every_word_stays_once_and_in_order(markup):
    pieces = markup.split("@")
    words = [f"w{number}" for number in range(len(pieces))]

    flat = flattened("".join(f"{piece} {word} " for piece, word in zip(pieces, words, strict=True)))

    assert re.findall(r"w\d+", flat) == words
