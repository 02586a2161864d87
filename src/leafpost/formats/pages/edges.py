"""What stands before an article's first paragraph and after its last."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from leafpost.formats.pages import phrases
from leafpost.formats.pages.clutter import is_notes
from leafpost.formats.pages.elements import DROPPED, HEADINGS, INLINE, MEDIA, drop, holds, words_of
from leafpost.formats.pages.measure import Amounts

_SHORTEST_PARAGRAPH = 80
_LONGEST_APPEAL = 350
_LONGEST_DATELINE = 60
_GROUPS = frozenset({"div", "section", "article", "main", "header", "footer", "center", "aside"})
_ALWAYS_CONTENT = ("figure", "figcaption", "pre", "table", "blockquote", "dl", "details")


def trim_edges(article: HtmlElement, amounts: Amounts) -> None:
    blocks = list(_blocks(article))
    # In a very short article, any large share of it is a paragraph.
    quarter = amounts[article].found / 4
    prose = [block for block in blocks if amounts[block].found >= min(_SHORTEST_PARAGRAPH, quarter)]
    beside_prose = {block.getparent() for block in prose if block.tag == "p"}

    def is_foreign(block: HtmlElement) -> bool:
        is_written = block.tag in ("p", "ul", "ol") and block.getparent() in beside_prose
        return not (amounts[block].found or is_written)

    for block in blocks[: blocks.index(prose[0])] if prose else ():
        is_dateline = amounts[block].text <= _LONGEST_DATELINE and phrases.DATELINE.search(words_of(block))
        if _is_only_words(block) and (is_dateline or (is_foreign(block) and block.tag not in HEADINGS)):
            drop(block)
    is_last = True
    for block in reversed(blocks):
        amount = amounts[block]
        if block.tag == DROPPED or not (words_of(block) or holds(block, *MEDIA)):
            continue
        if amount.found > quarter or (amount.found and not _is_only_words(block)):
            break
        if block.tag in HEADINGS:
            is_unwanted = is_last and not (block.tail or "").strip()
        else:
            is_unwanted = is_foreign(block) or _is_appeal(block)
        if is_unwanted and _is_only_words(block):
            drop(block)
        elif amount.found >= _SHORTEST_PARAGRAPH:
            break
        else:
            is_last = False


def _is_appeal(block: HtmlElement) -> bool:
    words = words_of(block)
    return len(words) <= _LONGEST_APPEAL and bool(phrases.APPEAL.search(words))


def _blocks(group: HtmlElement) -> Iterator[HtmlElement]:
    for child in group:
        is_group = child.tag in _GROUPS and any(each.tag not in INLINE for each in child)
        if is_group and not is_notes(child):
            yield from _blocks(child)
        elif child.tag not in INLINE:
            yield child


def _is_only_words(block: HtmlElement) -> bool:
    return not (is_notes(block) or holds(block, *MEDIA, *_ALWAYS_CONTENT))
