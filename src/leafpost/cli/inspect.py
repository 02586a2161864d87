"""`leafpost inspect`: how files are read, with no database and no network."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

import click

from leafpost.domain.errors import InvalidError, LeafpostError, TooLargeError
from leafpost.domain.limits import FEED_BYTES, OPML_BYTES, PAGE_BYTES, in_words

_Report = dict[str, object]

# A file has no address of its own. Links are resolved against this one, which is then taken off again,
# so that those that depend on where the feed is served stay relative.
_NO_SITE = "https://file.invalid"
_NO_ADDRESS = f"{_NO_SITE}/.directory/"
_GZIP = b"\x1f\x8b"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_files = click.argument("files", nargs=-1, required=True, metavar="FILE...")


@click.group()
def inspect() -> None:
    """Show how files are read, as one JSON line each."""


@inspect.command()
@_files
def feed(files: tuple[str, ...]) -> None:
    """Read RSS, Atom or JSON Feed files."""
    _report_each(files, _feed_report, FEED_BYTES)


@inspect.command()
@_files
def opml(files: tuple[str, ...]) -> None:
    """Read OPML subscription lists."""
    _report_each(files, _opml_report, OPML_BYTES)


@inspect.command()
@_files
def export(files: tuple[str, ...]) -> None:
    """Read exports of read-later, bookmark and reader products."""
    _report_paths(files, _export_report)


@inspect.command()
@_files
def page(files: tuple[str, ...]) -> None:
    """Find the article in HTML, PDF or text files, which may be gzipped."""
    _report_each(files, _page_report, PAGE_BYTES)


def _report_each(files: Iterable[str], read: Callable[[bytes], _Report], limit: int) -> None:
    def read_path(path: Path) -> _Report:
        with path.open("rb") as file:
            return read(file.read(limit + 1))

    _report_paths(files, read_path)


def _report_paths(files: Iterable[str], read: Callable[[Path], _Report]) -> None:
    failed = False
    for name in files:
        try:
            report = read(Path(name))
        except OSError as error:
            report = {"error": f"The file could not be read: {error.strerror}."}
        except LeafpostError as error:
            report = {"error": error.message}
        failed = failed or "error" in report
        line = json.dumps({"file": click.format_filename(name)} | report, ensure_ascii=False)
        # Some readers of lines also split at these. JSON is UTF-8, whatever the terminal's encoding.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        click.echo(line.encode())
    if failed:
        raise SystemExit(1)


def _feed_report(data: bytes) -> _Report:
    from leafpost.formats.feeds.parse import parse_feed
    from leafpost.formats.html.sanitize import sanitize

    parsed = parse_feed(data, url=_NO_ADDRESS)
    items = [
        {
            "title": item.title,
            "url": item.url and _relative_again(item.url),
            "published_at": _rfc_3339(item.published_at),
            "content": _relative_again(sanitize(item.content, item.base_url)),
        }
        for item in parsed.items
    ]
    report: _Report = {"title": parsed.title, "items": items}
    return report | {"warning": parsed.warning} if parsed.warning else report


def _opml_report(data: bytes) -> _Report:
    from leafpost.formats.opml import parse_opml

    parsed = parse_opml(data)
    feeds = [{"url": each.url, "title": each.title, "folder": each.folder} for each in parsed.feeds]
    skipped = [{"url": each.url, "title": each.title, "reason": each.reason} for each in parsed.skipped]
    return {"feeds": feeds, "skipped": skipped} if skipped else {"feeds": feeds}


def _export_report(path: Path) -> _Report:
    from msgspec import to_builtins

    from leafpost.formats.exports.overview import overview_of

    overview = overview_of(path)
    items = [
        {
            "url": item.url,
            "title": item.title,
            "labels": item.labels,
            "saved_at": _rfc_3339(item.saved_at),
            "is_archived": item.is_archived,
            "is_favorite": item.is_favorite,
            "highlights": [{"quote": each.quote, "note": each.note} for each in item.highlights],
        }
        for item in overview.items
    ]
    rest = {"feeds": overview.feeds, "problems": overview.problems}
    return {"format": overview.format, "items": items} | {
        key: to_builtins(rest[key]) for key in rest if rest[key]
    }


def _page_report(data: bytes) -> _Report:
    from leafpost.formats.html.stored import reading_minutes, text_of
    from leafpost.formats.pages.read import read_document

    if data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(PAGE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidError("The file is a damaged gzip archive.") from error
    if len(data) > PAGE_BYTES:
        raise TooLargeError(f"The file is larger than {in_words(PAGE_BYTES)}.")
    found = read_document(data, _NO_ADDRESS, None)
    text = text_of(found.content)
    return {
        "kind": found.kind,
        "title": found.title,
        "author": found.author,
        "published_at": _rfc_3339(found.published_at),
        "language": found.language,
        "image_url": found.image_url and _relative_again(found.image_url),
        "reading_minutes": reading_minutes(text),
        "content": _relative_again(found.content),
        "text": text,
    }


def _relative_again(text: str) -> str:
    return text.replace(_NO_ADDRESS, "").replace(_NO_SITE, "")


def _rfc_3339(seconds: int | None) -> str | None:
    return None if seconds is None else f"{_EPOCH + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"
