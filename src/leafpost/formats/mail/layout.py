"""A message's HTML as one column of headings, paragraphs, lists and pictures."""

import re

from lxml import etree
from lxml.html import HtmlElement
from msgspec import Struct, structs

from leafpost.formats.html.tags import write_tag
from leafpost.formats.mail.blocks import Paragraph, joined, written
from leafpost.formats.mail.pictures import Pictures, is_unseen
from leafpost.formats.mail.styles import Style, Styles, is_hidden, length
from leafpost.formats.mail.tables import Cell, Row, as_data, as_layout
from leafpost.formats.mail.writer import Look, Writer
from leafpost.formats.pages.tree import parse
from leafpost.formats.urls import resolve

# libxml2 ends an <a> at a table, and a mail's buttons and cards are tables within links.
_LINK = "mail-link"
_LINK_TAG = re.compile(r"<(/?)a(?=[\s>])", re.IGNORECASE)
_SMALLEST_HEADING = 22
_LARGEST_ICON = 64
_UNSHOWN = {"script", "style", "title", "svg", "template", "select", "textarea", "xml", "noembed", "rp"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_ITEMS = {"li", "dt", "dd", "figcaption"}
_KEPT = _HEADINGS | _ITEMS | {"ul", "ol", "dl", "blockquote", "figure", "pre"}
_BOXES = _KEPT | {"p", "div", "center", "table", "caption", "tr", "td", "th", "hr", "form", "address"}
_BOXES |= {"article", "aside", "section", "header", "footer", "main", "nav", "details", "summary"}
_MARKS = {"b": "strong", "i": "em", "cite": "em", "strike": "s", "tt": "code"} | {
    name: name for name in ("strong", "em", "s", "del", "ins", "u", "code", "kbd", "mark", "q", "sub", "sup")
}
_BOLD = ("bold", "bolder", "600", "700", "800", "900")


class _Open(Struct):
    element: HtmlElement
    look: Look
    start: int
    """How many blocks came before it."""
    is_box: bool = False


def flatten(html: str, pictures: Pictures) -> str:
    """Not yet sanitised. Raises `UnreadablePageError` for markup that is empty or past the limits."""
    return _Flattener(parse(_LINK_TAG.sub(rf"<\1{_LINK}", html)), pictures).run()


class _Flattener:
    def __init__(self, root: HtmlElement, pictures: Pictures) -> None:
        self._root = root
        self._pictures = pictures
        self._styles = Styles(root)
        self._base_url = next((resolve(base.get("href")) for base in root.iter("base")), None)
        self._targets = {link.get("href") for link in root.iter(_LINK)}
        self._writer = Writer()
        self._blocks = self._writer.blocks
        self._open = [_Open(root, Look(), 0)]
        self._tables: list[list[Row]] = []
        self._after_last_data = 0

    def run(self) -> str:
        walk = etree.iterwalk(self._root, events=("start", "end"))
        for event, element in walk:
            if element is self._root:
                continue
            if event == "end":
                if self._open[-1].element is element:
                    self._end(self._open.pop())
                self._writer.text(element.tail, self._open[-1].look)
                continue
            style = self._styles.of(element)
            if element.tag in _UNSHOWN or (is_hidden(element, style) and element.tag != "body"):
                walk.skip_subtree()
            else:
                self._start(element, style)
        self._writer.end_paragraph()
        while self._blocks and self._blocks[-1] == "<hr>":
            self._blocks.pop()
        return written(self._blocks)

    def _start(self, element: HtmlElement, style: Style) -> None:
        name, outer = element.tag, self._open[-1].look
        look = self._look(element, style, outer)
        is_box = not outer.is_code_block and (name in _BOXES or style.get("display") == "block")
        if name == "img":
            is_box = self._image(element, style, look) and is_box
        elif is_box:
            self._writer.end_paragraph()
        self._open.append(_Open(element, look, len(self._blocks), is_box))
        if (target := element.get("id") or element.get("name")) and f"#{target}" in self._targets:
            self._writer.anchor(target)
        if name == "br":
            self._writer.line_break(look)
        elif name == "hr" and is_box and self._blocks and self._blocks[-1] != "<hr>":
            self._blocks.append("<hr>")
        elif name == "table" and is_box:
            self._tables.append([[]])
        elif name == "tr" and is_box and self._tables:
            self._tables[-1].append([])
        elif name in ("video", "audio", "iframe"):
            self._player(element)
        if name != "iframe":
            self._writer.text(element.text, look)

    def _end(self, ended: _Open) -> None:
        name = ended.element.tag
        if not ended.is_box:
            if name in ("div", "p", "tr"):
                self._writer.line_break(ended.look)
            return
        self._writer.end_paragraph()
        if name == "table":
            self._end_table(ended)
        elif name in ("td", "th") and self._tables:
            row = self._tables[-1][-1]
            # Broken markup can put a cell within a cell.
            if not row or row[-1].end <= ended.start:
                row.append(Cell(ended.element, ended.start, len(self._blocks)))
        elif name in _KEPT and len(self._blocks) > ended.start:
            self._enclose(ended)

    def _end_table(self, table: _Open) -> None:
        rows, start = self._tables.pop(), table.start
        holds_data = self._after_last_data > start
        if not holds_data and (data := as_data(table.element, rows, self._blocks, start)):
            self._blocks[start:] = [data]
            self._after_last_data = len(self._blocks)
        elif any(len(row) > 1 for row in rows):
            self._blocks[start:] = as_layout(rows, self._blocks, start)
            self._after_last_data = min(self._after_last_data, len(self._blocks))

    def _enclose(self, ended: _Open) -> None:
        name, start = str(ended.element.tag), ended.start
        # Rows that broken markup left directly within it are no longer where they were noted.
        while self._tables and (row := self._tables[-1][-1]) and row[-1].start >= start < row[-1].end:
            row.pop()
        attributes = {key: value for key in ("start", "type", "value") if (value := ended.element.get(key))}
        opening, closing = write_tag(name, attributes), f"</{name}>"
        is_one_line = (
            name in _HEADINGS or name == "pre" or (name in _ITEMS and len(self._blocks) == start + 1)
        )
        inner = self._blocks[start:] if is_one_line else []
        paragraphs = [block for block in inner if isinstance(block, Paragraph)]
        if paragraphs and len(paragraphs) == len(inner):
            line = joined(paragraphs, "<br>")
            if name in _HEADINGS and not line.characters:
                return
            self._blocks[start:] = [f"{opening}{line.html}{closing}"]
        elif name not in _HEADINGS:
            self._blocks.insert(start, opening)
            self._blocks.append(closing)

    def _look(self, element: HtmlElement, style: Style, look: Look) -> Look:
        name = str(element.tag)
        if name == _LINK and (href := element.get("href")):
            based = resolve(href, self._base_url) if self._base_url and href[0] != "#" else None
            look = structs.replace(look, link=write_tag("a", {"href": based or href}))
        elif name == "pre":
            look = structs.replace(look, is_code_block=True)
        if not style and name not in _MARKS:
            return look
        weight = style.get("font-weight")
        wanted = [
            _MARKS.get(name),
            "strong" if weight in _BOLD and name not in _HEADINGS and name != "th" else None,
            "em" if style.get("font-style") == "italic" else None,
            "s" if "line-through" in style.get("text-decoration", "") else None,
        ]
        marks = dict.fromkeys([*look.marks, *filter(None, wanted)])
        if weight in ("normal", "300", "400"):
            marks.pop("strong", None)
        size, wrapping = length(style.get("font-size")), style.get("white-space")
        return structs.replace(
            look,
            marks=tuple(marks),
            is_large=look.is_large if size is None else size >= _SMALLEST_HEADING,
            keeps_lines=look.keeps_lines if wrapping is None else wrapping.startswith("pre"),
        )

    def _image(self, element: HtmlElement, style: Style, look: Look) -> bool:
        """Whether it was a picture, and no icon."""
        source, alt = element.get("src", "").strip(), element.get("alt", "").strip()
        sides = {side: _side(element, style, side) for side in ("width", "height")}
        if is_unseen(source, sides["width"], sides["height"], alt):
            return False
        address = self._pictures.address(source, self._base_url)
        if address is None:
            self._writer.text(alt, look)
            return False
        known = {side: round(size) for side, size in sides.items() if size}
        is_icon = bool(known) and max(known.values()) <= _LARGEST_ICON
        attributes = {"src": address, "alt": alt} | {side: str(size) for side, size in known.items()}
        if not is_icon and style.get("display") == "block" and not look.is_code_block:
            self._writer.end_paragraph()
        self._writer.image(write_tag("img", attributes), structs.replace(look, marks=()), is_icon=is_icon)
        return not is_icon

    def _player(self, element: HtmlElement) -> None:
        """The sanitiser makes a link of it, or a player for the hosts that it knows."""
        source = element.get("src") or next((each.get("src") for each in element.iterchildren("source")), "")
        url = resolve(source, self._base_url)
        if url and not is_unseen(url, length(element.get("width")), length(element.get("height")), ""):
            self._writer.image(write_tag("embed", {"src": url}), Look(), is_icon=False)


def _side(element: HtmlElement, style: Style, side: str) -> float | None:
    declared = length(style.get(side))
    return length(element.get(side)) if declared is None else declared
