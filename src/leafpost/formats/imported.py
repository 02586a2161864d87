"""An export's items, made ready to store. This is what the process pool runs."""

import re
from contextlib import suppress
from pathlib import Path

from leafpost.domain.errors import InvalidError
from leafpost.formats.articles import PreparedArticle
from leafpost.formats.exports.model import ImportedItem
from leafpost.formats.feeds.model import Item
from leafpost.formats.html.stored import lead_image, text_of
from leafpost.formats.pages.model import Page
from leafpost.formats.pages.prepare import Draft, prepare_snapshot
from leafpost.formats.pages.read import read_document
from leafpost.formats.urls import split_credentials

_AROUND_AN_ADDRESS = re.compile(r"\Ahttps?://(?:www\.)?|\Awww\.|/\Z", re.IGNORECASE)


def count_entries(path: Path) -> int:
    from leafpost.formats.exports.reading import open_export

    with open_export(path) as export:
        return sum(1 for _ in export)


def prepare_items(items: list[tuple[ImportedItem, bytes | None]]) -> list[PreparedArticle]:
    """Each comes with its PDF, if it has one."""
    return [_prepare(*each) for each in items]


def _prepare(item: ImportedItem, pdf: bytes | None) -> PreparedArticle:
    url = _without_password(item.url)
    page = _stored_text(item, url) if pdf is None else _pdf(pdf, url) or Page("", "pdf")
    is_untitled = _AROUND_AN_ADDRESS.sub("", item.title) == _AROUND_AN_ADDRESS.sub("", item.url)
    described = Item(
        url=url,
        title=page.title if is_untitled else item.title or page.title,
        author=item.author or page.author,
        published_at=item.published_at or page.published_at,
        content=page.content,
        summary=item.excerpt,
        image_url=item.image_url,
        language=item.language,
    )
    return prepare_snapshot(Draft(described, page.kind, is_page=bool(page.content) or pdf is not None))


def _without_password(url: str) -> str:
    """The address is shown, exported and fetched for others too."""
    address, mark, fragment = url.partition("#")
    return split_credentials(address)[0] + mark + fragment if "@" in address else url


def _stored_text(item: ImportedItem, url: str) -> Page:
    if not item.content:
        return Page("")
    from leafpost.formats.html.sanitize import sanitize

    html = sanitize(item.content, url)
    return Page(html if text_of(html) or lead_image(html) else "")


def _pdf(data: bytes, url: str) -> Page | None:
    """One whose text cannot be had is still worth keeping."""
    with suppress(InvalidError):
        page = read_document(data, url, "application/pdf")
        return page if page.kind == "pdf" else None
    return None
