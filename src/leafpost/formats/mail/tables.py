"""Telling a table of data from one that only lays a message out, once its cells are flattened."""

from lxml.html import HtmlElement
from msgspec import Struct

from leafpost.formats.html.tags import write_tag
from leafpost.formats.mail.blocks import BETWEEN_CELLS, Block, Paragraph, contents, joined

_LONGEST_VALUE = 120
_LONGEST_LINE = 100
_LONGEST_MARKER = 3
_CELL_ATTRIBUTES = ("colspan", "rowspan", "align", "scope")


class Cell(Struct):
    element: HtmlElement
    start: int
    end: int
    """Its blocks are `blocks[start:end]`."""


Row = list[Cell]


def as_data(table: HtmlElement, rows: list[Row], blocks: list[Block], start: int) -> str | None:
    """The table's markup, if it holds data. All of `blocks[start:]` came from within it."""
    rows = [row for row in rows if _filled(row)]
    full = [cells for cells in map(_filled, rows) if len(cells) > 1]
    if len(full) < 2 or not (_has_headers(full, blocks) or _is_grid(table, rows, full, blocks)):
        return None
    # What stands before the first cell is a caption; anything between cells would be lost.
    first = rows[0][0].start
    if sum(cell.end - cell.start for row in rows for cell in row) != len(blocks) - first:
        return None
    caption = f"<caption>{contents(blocks[start:first])}</caption>" if first > start else ""
    body = "".join(f"<tr>{''.join(_written(cell, blocks) for cell in row)}</tr>" for row in rows)
    return f"<table>{caption}{body}</table>"


def as_layout(rows: list[Row], blocks: list[Block], start: int) -> list[Block]:
    """Cells go one below the other, except for those that make one line together."""
    laid_out: list[Block] = []
    for row in rows:
        cells = _filled(row)
        if line := _line(cells, blocks):
            first = cells[0].start
            laid_out += [*blocks[start:first], joined(line, BETWEEN_CELLS)]
            start = first + len(line)
    return laid_out + blocks[start:]


def _line(cells: Row, blocks: list[Block]) -> list[Paragraph]:
    """The row's first paragraphs, if they belong together: short cells, or a bullet and its text."""
    if len(cells) < 2 or cells[0].end != cells[1].start:
        return []
    values = [value for cell in cells if (value := _value(cell, blocks))]
    is_whole = len(values) == len(cells) == cells[-1].end - cells[0].start
    if is_whole and sum(value.characters for value in values) <= _LONGEST_LINE:
        return values
    marker, text = _value(cells[0], blocks), blocks[cells[1].start]
    if marker and marker.characters <= _LONGEST_MARKER and isinstance(text, Paragraph):
        return [] if text.has_picture else [marker, text]
    return []


def _has_headers(full: list[Row], blocks: list[Block]) -> bool:
    """Some frameworks lay columns out in `<th>`, but then with no `<td>` beside, or with much in them."""
    headers = [cell for row in full for cell in row if cell.element.tag == "th"]
    return 0 < len(headers) < sum(map(len, full)) and all(_value(cell, blocks) for cell in headers)


def _is_grid(table: HtmlElement, rows: list[Row], full: list[Row], blocks: list[Block]) -> bool:
    if table.get("role") in ("presentation", "none") or 2 * len(full) <= len(rows):
        return False
    found = [_value(cell, blocks) for row in rows for cell in _filled(row)]
    values = [value for value in found if value]
    if len(values) < len(found) or all(value.linked_characters == value.characters for value in values):
        return False
    markers = [_value(row[0], blocks) for row in full if len(row) == 2]
    is_list = len(markers) == len(full) and all(marker and _is_bullet(marker) for marker in markers)
    return not is_list


def _is_bullet(marker: Paragraph) -> bool:
    return marker.characters <= 1 or (marker.characters <= _LONGEST_MARKER and "." in marker.html)


def _value(cell: Cell, blocks: list[Block]) -> Paragraph | None:
    """The cell's only paragraph, if that is short and has no picture."""
    only = blocks[cell.start] if cell.end - cell.start == 1 else None
    is_short = isinstance(only, Paragraph) and not only.has_picture and only.characters <= _LONGEST_VALUE
    return only if is_short and isinstance(only, Paragraph) else None


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell.end > cell.start]


def _written(cell: Cell, blocks: list[Block]) -> str:
    name = str(cell.element.tag)
    attributes = {key: value for key in _CELL_ATTRIBUTES if (value := cell.element.get(key))}
    return f"{write_tag(name, attributes)}{contents(blocks[cell.start : cell.end])}</{name}>"
