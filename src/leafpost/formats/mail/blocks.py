"""The pieces that a message's HTML is flattened into."""

import re
from collections.abc import Sequence

from msgspec import Struct


class Paragraph(Struct):
    html: str
    characters: int = 0
    linked_characters: int = 0
    has_picture: bool = False
    """An image that is larger than an icon."""
    is_large: bool = False
    """All its text is set as large as a heading."""


# A string is finished markup, such as one tag of a list.
Block = Paragraph | str

BETWEEN_CELLS = "\u2002 "
_LONGEST_HEADING = 160
_NOTE_NUMBER = re.compile(r"(?:<span [^<>]*+></span>)*+<a [^<>]*+>[0-9]{1,3}</a>")


def joined(paragraphs: Sequence[Paragraph], between: str) -> Paragraph:
    return Paragraph(
        between.join(each.html for each in paragraphs),
        sum(each.characters for each in paragraphs),
        sum(each.linked_characters for each in paragraphs),
        any(each.has_picture for each in paragraphs),
        all(each.is_large for each in paragraphs if each.characters),
    )


def written(blocks: Sequence[Block]) -> str:
    html: list[str] = []
    line: list[Paragraph] = []
    for block in [*blocks, ""]:
        if line and not (isinstance(block, Paragraph) and _continues(line[-1], block)):
            html.append(_written(joined(line, BETWEEN_CELLS) if len(line) > 1 else line[0]))
            line = []
        if isinstance(block, Paragraph):
            line.append(block)
        else:
            html.append(block)
    return "".join(html)


def contents(blocks: Sequence[Block]) -> str:
    """For a cell or a list's item, where one paragraph needs no tag of its own."""
    return blocks[0].html if len(blocks) == 1 and isinstance(blocks[0], Paragraph) else written(blocks)


def _continues(before: Paragraph, after: Paragraph) -> bool:
    """Styles set icons side by side, and a footnote's number beside its text."""
    if before.has_picture or after.has_picture:
        return False
    if not before.characters:
        return not after.characters
    is_number = before.characters <= 3 and _NOTE_NUMBER.fullmatch(before.html) is not None
    return is_number and not after.is_large


def _written(block: Paragraph) -> str:
    is_heading = block.is_large and not block.has_picture and 2 < block.characters <= _LONGEST_HEADING
    return f"<h2>{block.html}</h2>" if is_heading else f"<p>{block.html}</p>"
