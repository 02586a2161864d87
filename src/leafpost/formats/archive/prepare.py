"""From the ZIP's lines to articles that are safe to store. This is what the process pool runs."""

from msgspec import Struct, structs

from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.formats.archive.members import Line
from leafpost.formats.archive.model import ArchivedArticle, Text, optional_seconds
from leafpost.formats.articles import PreparedArticle, prepare_article
from leafpost.formats.exports.model import InvalidExportError, Problem
from leafpost.formats.feeds.model import Item
from leafpost.formats.html.stored import excerpt
from leafpost.formats.pages.prepare import Draft, prepare_snapshot
from leafpost.formats.summaries import SUMMARY_CHARACTERS
from leafpost.formats.text import one_line, without_controls
from leafpost.formats.urls import origin_of, resolve

_LINE_CHARACTERS = 2_000
_MOST_LISTED = 1_000


class Restorable(Struct):
    place: str
    record: ArchivedArticle
    """Without its texts."""
    origin: PreparedArticle
    shown: PreparedArticle | None


def prepare_articles(lines: list[Line]) -> list[Restorable | Problem]:
    prepared: list[Restorable | Problem] = []
    for line in lines:
        try:
            prepared.append(_prepare(line))
        except InvalidExportError as error:
            prepared.append(Problem(line.place, error.message))
    return prepared


def _prepare(line: Line) -> Restorable:
    record = line.decoded(ArchivedArticle)
    shown = None
    if record.feed is None:
        if _address(record.text.url) is None:
            raise InvalidExportError("The page has no http(s) address.")
        origin = _snapshot(record.text)
    else:
        item = _item(record.feed_text or record.text, without_controls(record.guid or ""))
        origin = prepare_article(item, item.content, item.summary, has_usable_guid=bool(item.guid))
        shown = _snapshot(record.text) if record.feed_text else None
    if summary := record.generated_summary:
        summary.text = _line(summary.text, SUMMARY_CHARACTERS)
        summary.model = _line(summary.model, NAME_CHARACTERS)
    files = {url: name for url, name in record.files.items() if _address(url) == url}
    return Restorable(
        line.place, structs.replace(record, text=Text(), feed_text=None, files=files), origin, shown
    )


def _snapshot(text: Text) -> PreparedArticle:
    return prepare_snapshot(Draft(_item(text), text.kind, text.is_page))


def _item(text: Text, guid: str = "") -> Item:
    from leafpost.formats.html.sanitize import sanitize

    return Item(
        guid=guid,
        url=_address(text.url),
        title=_line(text.title),
        author=_line(text.author) or None,
        published_at=optional_seconds(text.published_at),
        tags=tuple(_line(tag, NAME_CHARACTERS) for tag in text.tags[:_MOST_LISTED]),
        content=sanitize(text.content, None),
        summary=excerpt(without_controls(text.summary)),
        image_url=_address(text.image_url),
        enclosures=tuple(
            structs.replace(file, url=url, mime_type=_line(file.mime_type, NAME_CHARACTERS))
            for file in text.enclosures[:_MOST_LISTED]
            if (url := _address(file.url))
        ),
        language=_line(text.language, NAME_CHARACTERS) or None,
    )


def _line(text: str | None, limit: int = _LINE_CHARACTERS) -> str:
    clean = without_controls(text or "")
    return clean if len(clean) <= limit else one_line(clean, limit)


def _address(written: str | None) -> str | None:
    url = resolve(written)
    return url if url and origin_of(url) else None
