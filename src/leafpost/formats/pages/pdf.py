"""A PDF's text, as paragraphs."""

import re
from collections.abc import Iterator
from contextlib import closing
from html import escape

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from leafpost.formats.dates import parse_date
from leafpost.formats.feeds import values
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.pages.model import Page, UnreadablePageError
from leafpost.formats.pages.plain import first_line
from leafpost.formats.text import without_controls

_MOST_PAGES = 1_000
_MOST_CHARACTERS = 2_000_000
_FULL_LINE = 0.8
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([-+]\d\d)'?(\d\d)?)?")
# What a word processor writes when the author gave no title.
_NO_TITLE = re.compile(r"untitled|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|tex)", re.IGNORECASE)
# PDFium's mark for a hyphen at a line's end. It takes the line break away too.
_SPLIT_WORD = re.compile("[\x02\ufffe]")
_ITEM = re.compile(r"[•▪◦]|\d+(?:\.\d+)*\.\s+[A-Z]")
_SENTENCE_ENDS = tuple('.!?:。”"')


def read_pdf(data: bytes) -> Page:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            about = {key: _field(document, key) for key in ("Title", "Author", "CreationDate")}
            pages = list(_texts(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise UnreadablePageError("The PDF is encrypted, and needs a password.") from error
        raise UnreadablePageError("The PDF is damaged, and can't be opened.") from error
    title = values.title(about["Title"])
    if not title or _NO_TITLE.fullmatch(title):
        title = first_line(next(filter(str.strip, pages), ""))
    html = "".join(f"<p>{escape(paragraph)}</p>" for page in pages for paragraph in _paragraphs(page))
    return Page(
        sanitize(html, None),
        kind="pdf",
        title=title,
        author=values.author([about["Author"]]),
        published_at=_date(about["CreationDate"]),
    )


def _field(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return without_controls(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _texts(document: pypdfium2.PdfDocument) -> Iterator[str]:
    room = _MOST_CHARACTERS
    for number in range(len(document)):
        if number == _MOST_PAGES or room <= 0:
            yield "[The text stops here. The rest is in the PDF.]"
            return
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            text = without_controls(_SPLIT_WORD.sub("\xad\n", text_page.get_text_range()[:room]))
        room -= len(text)
        yield text


def _paragraphs(page: str) -> Iterator[str]:
    """A PDF has only lines. A paragraph ends with one that stops short of the usual width."""
    lines = [line for each in page.splitlines() if (line := each.strip())]
    if not lines:
        return
    width = sorted(map(len, lines))[len(lines) * 3 // 4]
    start = 0
    for end, line in enumerate(lines, start=1):
        if end == len(lines) or _ends_paragraph(line, lines[end], width):
            yield " ".join(lines[start:end]).replace("\xad ", "")
            start = end


def _ends_paragraph(line: str, following: str, width: int) -> bool:
    if line.endswith("\xad") or following[0].islower():
        return False
    share = _FULL_LINE if line.endswith(_SENTENCE_ENDS) else _FULL_LINE**2
    return len(line) < share * width or bool(_ITEM.match(following))


def _date(text: str) -> int | None:
    if not (found := _DATE.match(text)):
        return None
    year, month, day = found.groups("01")[:3]
    hour, minute, second, zone_hours, zone_minutes = found.groups("00")[3:]
    zone = f"{zone_hours}:{zone_minutes}" if found[7] else "Z"
    return parse_date(f"{year}-{month}-{day}T{hour}:{minute}:{second}{zone}")
