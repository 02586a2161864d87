"""Sanitised HTML rewritten as XHTML that is valid in a book. No text is dropped on the way."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from leafpost.formats.epub import vocabulary
from leafpost.formats.epub.markup import element, text, web_address

_DEEPEST = 60
_MAIL = re.compile(r"mailto:[\w.+-]+@[\w.-]+", re.ASCII)
_MATH = "http://www.w3.org/1998/Math/MathML"


def to_xhtml(html: str, images: Mapping[str, str]) -> str:
    """`images` gives the place in the book of each address. Any other image leaves its description."""
    body = LexborHTMLParser(f"<!doctype html><body>{html}").body
    return _Writer(body, images).body() if body else ""


class _Writer:
    def __init__(self, root: Node, images: Mapping[str, str]) -> None:
        self._root = root
        self._images = images
        self._wanted = {_fragment(link) for link in root.css('a[href^="#"]')}
        self._ids: dict[str, str] = {}
        self._depth = 0
        self._is_in_link = False

    def body(self) -> str:
        # The first pass finds the targets that survive, so that the second links to no others.
        self._targets: dict[str, str] = {}
        written = self._all(_children(self._root), is_inline=False)
        if self._ids:
            self._targets, self._ids = self._ids, {}
            written = self._all(_children(self._root), is_inline=False)
        return written

    def _all(self, nodes: Iterable[Node], is_inline: bool) -> str:
        return "".join([self._node(node, is_inline) for node in nodes])

    def _node(self, node: Node, is_inline: bool) -> str:
        if node.is_text_node or self._depth > _DEEPEST:
            return text(node.text())
        if node.tag in vocabulary.DROPPED or not node.is_element_node:
            return ""
        self._depth += 1
        written = self._any_element(node, node.tag or "", is_inline)
        self._depth -= 1
        return written

    def _any_element(self, node: Node, tag: str, is_inline: bool) -> str:
        if tag in ("img", "audio", "video"):
            return self._image(node) if tag == "img" else self._media(node, tag)
        if tag == "math":
            return element("math", {"xmlns": _MATH}, "".join(map(_formula, _children(node))))
        if tag == "a":
            return self._link(node)
        name = vocabulary.BLOCKS.get(tag)
        if name is None:
            name = vocabulary.INLINES.get(tag, "span")
            holds_blocks = not is_inline and any(child.tag in vocabulary.BLOCKS for child in _children(node))
            return self._element("div" if holds_blocks else name, node)
        if is_inline:
            return self._element("span", node, extra={"class": "block"})
        write = {"ul": self._list, "ol": self._list, "dl": self._terms, "table": self._table}.get(name)
        return write(node) if write else self._figure(node) if name == "figure" else self._element(name, node)

    def _element(
        self, name: str, node: Node, inner: str | None = None, extra: Mapping[str, str] | None = None
    ) -> str:
        attributes = dict(extra or {})
        for key, pattern in (vocabulary.ANYWHERE | vocabulary.ATTRIBUTES.get(name, {})).items():
            if pattern.fullmatch(value := node.attributes.get(key) or ""):
                attributes[key] = value
        for given in (node.attributes.get("id"), node.attributes.get("name")):
            if given and given in self._wanted and given not in self._ids:
                self._ids[given] = attributes.setdefault("id", f"n{len(self._ids)}")
        if name in vocabulary.EMPTY or name == "img":
            return element(name, attributes, None)
        if inner is None:
            inner = self._all(_children(node), is_inline=name in vocabulary.HOLDS_PHRASING)
        return element(name, attributes, inner)

    def _link(self, node: Node) -> str:
        href = node.attributes.get("href") or ""
        if href.startswith("#"):
            target = (key := self._targets.get(_fragment(node))) and f"#{key}"
        else:
            target = href if _MAIL.fullmatch(href) else web_address(href)
        if not target or self._is_in_link:
            return self._element("span", node)
        self._is_in_link = True
        written = self._element("a", node, extra={"href": target})
        self._is_in_link = False
        return written

    def _image(self, node: Node) -> str:
        description = node.attributes.get("alt") or ""
        if place := self._images.get(node.attributes.get("src") or ""):
            return self._element("img", node, extra={"src": place, "alt": description})
        return self._element("span", node, text(description and f"[{description}]"))

    def _media(self, node: Node, tag: str) -> str:
        sources = (each.attributes.get("src") or "" for each in (node, *node.css("source")))
        url = next(filter(None, map(web_address, sources)), None)
        label = f"[{tag.title()}]"
        return element("a", {"href": url}, label) if url and not self._is_in_link else label

    def _list(self, node: Node) -> str:
        items = ""
        for is_item, run in groupby(_filled(node), lambda child: child.tag == "li"):
            if is_item:
                items += "".join([self._element("li", child) for child in run])
            else:
                items += element("li", {"class": "bare"}, self._all(run, is_inline=False))
        return self._element(node.tag or "", node, items)

    def _terms(self, node: Node) -> str:
        children = _filled(node)
        tags = [child.tag for child in children]
        if tags[:1] != ["dt"] or tags[-1] != "dd" or set(tags) != {"dt", "dd"}:
            return self._element("div", node)
        return self._element("dl", node, "".join([self._element(c.tag or "", c) for c in children]))

    def _figure(self, node: Node) -> str:
        parts = [
            self._element("div", child, extra={"class": "caption"})
            if child.tag == "figcaption"
            else self._node(child, is_inline=False)
            for child in _children(node)
        ]
        return self._element("figure", node, "".join(parts))

    def _table(self, node: Node) -> str:
        """The parser has put rows in groups, cells in rows, and all else before the table."""
        captions, rows = [], []
        for part in _filled(node):
            if part.tag == "caption":
                captions.append(self._element("div", part, extra={"class": "caption"}))
            for row in _filled(part) if part.tag in ("thead", "tbody", "tfoot") else ():
                cells = [self._element("th" if c.tag == "th" else "td", c) for c in _filled(row)]
                rows.append(self._element("tr", row, "".join(cells)))
        return "".join(captions) + self._element("table", node, element("tbody", {}, "".join(rows)))


def _formula(node: Node, depth: int = 0) -> str:
    tag, children = node.tag or "", _filled(node)
    if node.is_text_node or tag in vocabulary.MATH_TOKENS or depth > _DEEPEST:
        content = text(node.text().strip())
        return content and element(tag if tag in vocabulary.MATH_TOKENS else "mtext", {}, content)
    if tag == "mtable":
        rows = ["".join([element("mtd", {}, _formula(c, depth + 1)) for c in _filled(r)]) for r in children]
        return element(tag, {}, "".join([element("mtr", {}, row) for row in rows]))
    is_valid = vocabulary.MATH_LAYOUTS.get(tag, -1) in (None, len(children))
    parts = [_formula(child, depth + 1) or "<mrow/>" for child in children]
    return element(tag if is_valid else "mrow", {}, "".join(parts))


def _children(node: Node) -> list[Node]:
    return list(node.iter(include_text=True))


def _filled(node: Node) -> list[Node]:
    return [child for child in _children(node) if child.is_element_node or child.text().strip()]


def _fragment(link: Node) -> str:
    return unquote((link.attributes.get("href") or "")[1:])
