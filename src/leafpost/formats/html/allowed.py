"""The allow-list."""

import nh3

ID_PREFIX = "lp-"
LINK_SCHEMES = ("mailto", "tel", "sms", "ftp", "magnet", "xmpp", "matrix", "irc", "ircs", "gemini", "geo")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-orig-src", "data-actualsrc", "data-url")
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset")

_TAGS = """
    address article aside blockquote br center dd details div dl dt fieldset figcaption figure footer
    h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol p pre section summary ul
    a abbr acronym b bdi bdo cite code del dfn em i ins kbd mark q rp rt ruby s samp small span strike
    strong sub sup time tt u var wbr
    caption col colgroup table tbody td tfoot th thead tr
    audio embed img picture source track video
    math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms
    mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics
"""
_DROPPED_WITH_CONTENT = """
    annotation annotation-xml datalist noembed noframes noscript script
    select style svg template textarea title
"""
_SIZE = {"width", "height"}
_CELL = {"colspan", "rowspan", "align"}
# `rewriting` removes `style`, `embed` and the lazy addresses once it has read them, and narrows `class`.
_ATTRIBUTES = {
    "*": {"id", "dir", "lang", "title"},
    "a": {"href", "name", "data-embed"},
    "img": {"src", "srcset", "sizes", "alt", "style", *_SIZE, *LAZY_SOURCES, *LAZY_SRCSETS},
    "source": {"src", "srcset", "sizes", "type", "media", *LAZY_SOURCES, *LAZY_SRCSETS},
    "video": {"src", "poster", "loop", "muted", *_SIZE, *LAZY_SOURCES},
    "audio": {"src", *LAZY_SOURCES},
    "track": {"src", "kind", "srclang", "label"},
    "embed": {"src", "style", *_SIZE, *LAZY_SOURCES},
    "pre": {"class"},
    "code": {"class"},
    "ol": {"start", "reversed", "type"},
    "li": {"value"},
    "td": _CELL,
    "th": {"scope", *_CELL},
    "col": {"span"},
    "colgroup": {"span"},
    "details": {"open"},
    "time": {"datetime"},
    "math": {"display", "alttext"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "separator", "lspace", "rspace"},
    "mfrac": {"linethickness"},
    "mover": {"accent"},
    "mspace": {"width"},
    "mstyle": {"displaystyle", "scriptlevel"},
}

CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    clean_content_tags=set(_DROPPED_WITH_CONTENT.split()),
    attributes=_ATTRIBUTES,
    url_schemes={"http", "https", "data", *LINK_SCHEMES},
    link_rel=None,
    id_prefix=ID_PREFIX,
)
