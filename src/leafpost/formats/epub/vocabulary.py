"""What EPUB's XHTML allows of the markup that the sanitiser keeps. It is far stricter than browsers are."""

import re


def _each(names: str, value: str | None = None) -> dict[str, str]:
    return {name: value or name for name in names.split()}


# Elements whose rules of nesting are many, and which readers draw no differently, become plain ones.
BLOCKS = {
    **_each("blockquote div h1 h2 h3 h4 h5 h6 hr ol p pre table ul dl figure"),
    **_each("address article aside center details fieldset footer header hgroup main nav section", "div"),
    **_each("caption dd dt figcaption legend li summary tbody td tfoot th thead tr", "div"),
}
INLINES = {
    **_each("a abbr b bdi br cite code del em i ins kbd mark q s samp small span strong sub sup u var wbr"),
    "acronym": "abbr",
    "dfn": "i",
    "strike": "s",
    "tt": "code",
    "rt": "small",
}
DROPPED = frozenset({"col", "colgroup", "embed", "rp", "source", "track"})
EMPTY = frozenset({"br", "hr", "wbr"})
HOLDS_PHRASING = frozenset({"p", "pre", "dt", "h1", "h2", "h3", "h4", "h5", "h6", *INLINES.values()})

LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{2,8})*")
_SPAN = re.compile("[1-9][0-9]{0,2}")
_INTEGER = re.compile("-?[0-9]{1,9}")
ANYWHERE = {"dir": re.compile("ltr|rtl"), "lang": LANGUAGE}
ATTRIBUTES = {
    "ol": {"start": _INTEGER, "type": re.compile("[1aAiI]")},
    "td": {"colspan": _SPAN, "rowspan": _SPAN},
    "th": {"colspan": _SPAN, "rowspan": _SPAN},
}

MATH_TOKENS = frozenset({"mi", "mn", "mo", "ms", "mtext"})
# How many children an element must have, where that is fixed.
MATH_LAYOUTS = {
    **dict.fromkeys(("mrow", "msqrt", "mstyle", "mphantom", "mpadded", "menclose", "merror")),
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
