"""Reading an element that holds prose, as text or as HTML, by the type that it declares."""

import re
from base64 import b64decode
from html import escape

from leafpost.formats.feeds import markup
from leafpost.formats.feeds.elements import XML_BASE, text_in
from leafpost.formats.html.nesting import VOID_ELEMENTS
from leafpost.formats.text import without_controls
from leafpost.formats.xml.document import Element, local_name

_PLAIN_TYPES = ("text", "plain", "text/plain")
_ATOM_PROSE = tuple(f"{{http://www.w3.org/2005/Atom}}{name}" for name in ("content", "summary"))
_STARTS_AND_ENDS_WITH_TAGS = re.compile(r"<(?:p|div)[\s>].*</(?:p|div)>", re.DOTALL)


def as_text(element: Element, *, is_atom: bool) -> str:
    kind = _type(element)
    if len(element) or "html" in kind:
        return markup.html_to_text(_source(element, kind))
    value = _source(element, kind)
    if kind in _PLAIN_TYPES:
        return value
    return markup.decode_references(value) if is_atom else markup.untyped_to_text(value)


def as_html(element: Element) -> str:
    kind = _type(element)
    if "/" in kind and not kind.startswith("text/") and "html" not in kind and "xml" not in kind:
        return ""  # Atom content can be an image or another file.
    value = _source(element, kind)
    if len(element):
        return value
    if kind in _PLAIN_TYPES and not _STARTS_AND_ENDS_WITH_TAGS.fullmatch(value):
        return markup.text_to_html(value)
    # Atom's default is text, but publishers leave the type off HTML too.
    if not kind and "<" in value and element.tag in _ATOM_PROSE and not markup.uses_tags(value):
        return markup.text_to_html(value)
    return markup.untyped_to_html(value)


def declared_base(element: Element) -> list[Element]:
    """The element and its XHTML wrapper, as far as they have an `xml:base`."""
    return [holder for holder in (element, *element[:1]) if holder.get(XML_BASE)]


def _type(element: Element) -> str:
    return element.get("type", "").partition(";")[0].strip().lower()


def _source(element: Element, kind: str) -> str:
    if len(element):
        return _inline_markup(element, is_xhtml="xhtml" in kind).strip()
    if element.get("mode") == "base64":
        try:
            return without_controls(b64decode(text_in(element)).decode(errors="replace")).strip()
        except ValueError:
            return ""
    return text_in(element)


def _inline_markup(element: Element, *, is_xhtml: bool) -> str:
    """Child elements as HTML. Outside XHTML, the text between them is itself HTML."""
    first = element[0]
    is_wrapped = len(element) == 1 and not (element.text or "").strip() and not (first.tail or "").strip()
    if is_xhtml and is_wrapped and local_name(first) == "div" and "dir" not in first.attrib:
        element = first
    parts: list[str] = []
    _write_content(element, parts, escaped=is_xhtml)
    return "".join(parts)


def _write_content(element: Element, parts: list[str], *, escaped: bool = True) -> None:
    # lxml's serialisers would keep prefixes and write <a/>, which HTML reads as an element left open.
    def write_text(text: str | None) -> None:
        if text:
            parts.append(escape(text, quote=False) if escaped else text)

    write_text(element.text)
    for child in element:
        name = local_name(child)
        attributes = "".join(f' {key.rpartition("}")[2]}="{escape(value)}"' for key, value in child.items())
        parts.append(f"<{name}{attributes}>")
        _write_content(child, parts)
        if name not in VOID_ELEMENTS:
            parts.append(f"</{name}>")
        write_text(child.tail)
