"""The pieces that a message's HTML is flattened into."""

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

_LONGEST_HEADING = 160


def joined(paragraphs: Sequence[Paragraph], between: str) -> Paragraph:
    return Paragraph(
        between.join(each.html for each in paragraphs),
        sum(each.characters for each in paragraphs),
        sum(each.linked_characters for each in paragraphs),
        any(each.has_picture for each in paragraphs),
        all(each.is_large for each in paragraphs if each.characters),
    )


def written(blocks: Sequence[Block]) -> str:
    return "".join(map(_written, blocks))


def contents(blocks: Sequence[Block]) -> str:
    """For a cell or a list's item, where one paragraph needs no tag of its own."""
    return blocks[0].html if len(blocks) == 1 and isinstance(blocks[0], Paragraph) else written(blocks)


def _written(block: Block) -> str:
    if isinstance(block, str):
        return block
    is_heading = block.is_large and not block.has_picture and 2 < block.characters <= _LONGEST_HEADING
    return f"<h2>{block.html}</h2>" if is_heading else f"<p>{block.html}</p>"
