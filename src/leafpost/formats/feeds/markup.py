"""Telling text from HTML, where a feed doesn't say or says wrongly, and turning each into the other."""

import re
from html import escape, unescape
from html.entities import html5

_INLINE = "a abbr b big cite code del em font i ins kbd mark q s small span strike strong sub sup tt u var"
_BLOCKS = (
    "article aside audio blockquote body br center dd details div dl dt embed figcaption figure footer "
    "h[1-6] header hr html iframe img li math object ol p picture pre script section style summary svg "
    "table tbody td th thead tr ul video"
)
_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+|\s*+/?)"
_INLINE_NAME, _BLOCK_NAME = _INLINE.replace(" ", "|"), _BLOCKS.replace(" ", "|")
_TAG = re.compile(rf"</?(?:{_INLINE_NAME}|(?P<block>{_BLOCK_NAME})){_ATTRIBUTES}>", re.IGNORECASE)
_OTHER_MARKUP = re.compile(r"</[a-z][\w:-]*+>|<!--|<[a-z][\w:-]*+\s++[\w-]++=[\"']", re.IGNORECASE)
_UNSHOWN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_ANY_TAG = re.compile(r"</?[a-z][^<>]*+>", re.IGNORECASE)
# A title can be about a tag ("The <b> element"); it uses tags if it closes one, or shows an image.
_USED_TAG = re.compile(
    rf"[^>]</(?:{_INLINE_NAME}|p|div|h[1-6])>|></(?:a|i|span)>|<img\s++[^<>=]*+=|[\w.!?]<br\s*+/?>|<br\s*+/?>\w",
    re.IGNORECASE,
)
_ESCAPED_TAG = re.compile(rf"&lt;(?:{_INLINE_NAME}|{_BLOCK_NAME})(?:&gt;|\s)", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:amp;)?(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")
_BLANK_LINE = re.compile(r"\n\s*\n")
_INDENTED_BREAK = re.compile(r"\n[ \t]+")
_ADDRESS = re.compile(r"""https?://(?:[^\s"&.,;:!?()]|&amp;|\([\w%.,-]*+\)|[.,;:!?]++(?=[^\s"&)]))++""")


def decode_references(text: str) -> str:
    """Undo surplus escaping. Only whole references count, so `?a=1&copy=2` stays as it is."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def html_to_text(html: str) -> str:
    """What HTML shows. `Vec<T>` stays: it's no element, and so it was meant as text."""
    if "<" in html:
        html = _TAG.sub(lambda tag: " " if tag["block"] else "", _UNSHOWN.sub("", html))
        if _OTHER_MARKUP.search(html):
            html = _ANY_TAG.sub("", html)
    return decode_references(html)


def uses_tags(value: str) -> bool:
    """As opposed to speaking of one."""
    return value.startswith("<") or "</" in value or _USED_TAG.search(value) is not None


def untyped_to_text(value: str) -> str:
    """The text of a field that may be either, such as an RSS title."""
    if "<" in value:
        value = _unwrapped(value)
        if _USED_TAG.search(value):
            return html_to_text(value)
    return decode_references(value)


def untyped_to_html(value: str) -> str:
    """The HTML of a field that should be HTML but is often plain text, and sometimes escaped twice."""
    value = _unwrapped(value)
    if _TAG.search(value) or _OTHER_MARKUP.search(value):
        return value
    if _ESCAPED_TAG.match(value) and ("&lt;/" in value or value.endswith("&gt;")):
        return unescape(value)
    return text_to_html(decode_references(value))


def text_to_html(text: str) -> str:
    """Paragraphs at blank lines, line breaks kept, and addresses made links."""
    html = escape(text.replace("\r\n", "\n"), quote=False)
    if "://" in html:
        html = _ADDRESS.sub(r'<a href="\g<0>">\g<0></a>', html)
    # An indented line is the document's own layout, not the writer's line break.
    paragraphs = (_INDENTED_BREAK.sub(" ", part.strip()) for part in _BLANK_LINE.split(html))
    return "".join("<p>" + part.replace("\n", "<br>") + "</p>" for part in paragraphs if part)


def _unwrapped(value: str) -> str:
    return (
        value[len("<![CDATA[") : -len("]]>")]
        if value.startswith("<![CDATA[") and value.endswith("]]>")
        else value
    )


def _character(found: re.Match[str]) -> str:
    reference = found[1]
    return unescape(f"&{reference}") if reference.startswith("#") else html5.get(reference, found[0])
