"""Gathers running text into paragraphs, whatever boxes it was in."""

import re
from html import escape

from msgspec import Struct

from leafpost.formats.mail.blocks import Block, Paragraph

# A link around a whole card is written again for each of its paragraphs, up to this much in all.
_REPEATED_LINK_CHARACTERS = 1_000_000
_SPACES = re.compile(r"[ \t\n\r\f]{2,}+|[\t\n\r\f]")
_INVISIBLE = "\xad\u034f\u200b\u200c\u200d\u2060\ufeff"
# Senders pad a preview with these, so that an inbox shows nothing after it.
_BLANK = f" \t\n\r\f\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u2800{_INVISIBLE}"
_PADDING = re.compile(f"[{_BLANK}]{{4,}}+")


class Look(Struct, frozen=True):
    """What text inherits from the elements around it."""

    link: str = ""
    """The opening tag."""
    marks: tuple[str, ...] = ()
    is_large: bool = False
    keeps_lines: bool = False
    is_code_block: bool = False


class Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._paragraph = Paragraph("", is_large=True)
        self._open = Look()
        self._gap = ""
        self._anchors: list[str] = []
        self._links: set[str] = set()
        self._repeats_left = _REPEATED_LINK_CHARACTERS

    def text(self, text: str | None, look: Look) -> None:
        if not text:
            return
        if look.is_code_block:
            self._write(escape(text, quote=False), len(text.strip()), look)
            return
        for number, line in enumerate(text.split("\n") if look.keeps_lines else [text]):
            if number:
                self.line_break(look)
            self._words(line, look)

    def image(self, tag: str, look: Look, *, is_icon: bool) -> None:
        self._write(tag, 0, look)
        self._paragraph.has_picture |= not is_icon

    def anchor(self, name: str) -> None:
        """It waits for the next text, so as not to make a paragraph of its own."""
        self._anchors.append(f'<span id="{escape(name)}"></span>')

    def space(self) -> None:
        self._gap = self._gap or " "

    def line_break(self, look: Look) -> None:
        if look.is_code_block:
            self._write("\n", 0, look)
        elif self._gap == "<br>":
            self.end_paragraph()
        else:
            self._gap = "<br>"

    def end_paragraph(self) -> None:
        if self._pieces:
            self._paragraph.html = "".join(self._pieces) + self._closing(Look())
            self.blocks.append(self._paragraph)
            self._pieces, self._paragraph, self._open = [], Paragraph("", is_large=True), Look()
        self._gap = ""

    def _words(self, text: str, look: Look) -> None:
        if not text.strip(_BLANK):
            if text.strip(_INVISIBLE):
                self.space()
            return
        text = _SPACES.sub(" ", _PADDING.sub(" ", text))
        if text[0].isspace():
            self.space()
        self._write(escape(text.strip(), quote=False), len(text.strip()), look)
        if text[-1].isspace():
            self.space()

    def _write(self, html: str, characters: int, look: Look) -> None:
        gap = self._gap if self._pieces else ""
        self._pieces += [self._closing(look), gap, *self._anchors, self._opening(look), html]
        self._open, self._gap, self._anchors = look, "", []
        self._paragraph.characters += characters
        self._paragraph.linked_characters += characters if look.link else 0
        self._paragraph.is_large &= look.is_large or not characters

    def _closing(self, look: Look) -> str:
        marks = self._open.marks[self._shared_marks(look) :]
        link = "</a>" if self._open.link and self._open.link is not look.link else ""
        return "".join(f"</{mark}>" for mark in reversed(marks)) + link

    def _opening(self, look: Look) -> str:
        link = "" if self._open.link is look.link else look.link
        if link in self._links:
            self._repeats_left -= len(link)
            link = link if self._repeats_left > 0 or not link else "<a>"
        self._links.add(link)
        return link + "".join(f"<{mark}>" for mark in look.marks[self._shared_marks(look) :])

    def _shared_marks(self, look: Look) -> int:
        if self._open.link is not look.link:
            return 0
        pairs = list(zip(self._open.marks, look.marks, strict=False))
        return next((count for count, (old, new) in enumerate(pairs) if old != new), len(pairs))
