"""Subscription lists in OPML. The XML parser loads only when one is read."""

import re
import unicodedata
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from leafpost.domain.errors import InvalidError, TooLargeError
from leafpost.domain.limits import NAME_CHARACTERS, OPML_BYTES, OPML_FEEDS, URL_CHARACTERS, in_words
from leafpost.formats.text import decode, one_line, without_controls
from leafpost.formats.urls import InvalidAddressError, feed_address, resolve
from leafpost.formats.xml.vocabulary import Vocabulary

if TYPE_CHECKING:
    from leafpost.formats.xml.document import Element

_FOLDER_LEVELS = 5
# XML allows these control characters, and text that was once read in the wrong encoding is full of them.
_CONTROLS = re.compile("[\x7f-\x84\x86-\x9f]")
_SCRAPED_TYPES = ("html+xpath", "xml+xpath", "json+dotnotation")


class InvalidOpmlError(InvalidError):
    code = "INVALID_OPML"
    message = "This is not an OPML file."


class OpmlTooLargeError(TooLargeError):
    code = "OPML_TOO_LARGE"
    message = f"The OPML file is larger than {in_words(OPML_BYTES)}."


class Outline(Struct, frozen=True):
    url: str
    title: str = ""
    folder: str | None = None
    site_url: str | None = None


class Skipped(Struct, frozen=True):
    url: str
    title: str
    reason: str


class Opml(Struct, frozen=True):
    feeds: list[Outline] = []
    folders: list[str] = []
    """Empty ones too; not those that hold only other folders, whose names live on in theirs."""
    skipped: list[Skipped] = []


_VOCABULARY = Vocabulary(
    noun="OPML file",
    a_noun="an OPML file",
    error=InvalidOpmlError,
    roots=frozenset({"opml"}),
    records=frozenset({"outline"}),
    texts=frozenset({"title"}),
    leaf_attribute="xmlurl",
)


def parse_opml(data: bytes) -> Opml:
    from leafpost.formats.xml.document import read_xml

    if len(data) > OPML_BYTES:
        raise OpmlTooLargeError
    found = _Collector()
    found.read(read_xml(decode(data)[1], _VOCABULARY), ())
    return Opml(list(found.feeds.values()), list(found.folders), list(found.skipped.values()))


def write_opml(opml: Opml) -> bytes:
    """OPML 2.0, with one level of folders."""
    return "".join(f"{line}\n" for line in _lines(opml)).encode()


class _Collector:
    def __init__(self) -> None:
        self.feeds: dict[str, Outline] = {}
        self.folders: dict[str, None] = {}
        self.skipped: dict[str, Skipped] = {}

    def read(self, parent: "Element", path: tuple[str, ...]) -> None:
        from leafpost.formats.xml.document import local_name

        for element in parent:
            if local_name(element) != "outline":
                self.read(element, path)
                continue
            fields = {key.lower(): value.strip() for key, value in element.items()}
            title = _name(fields.get("title") or fields.get("text", ""))
            if url := fields.get("xmlurl") or fields.get("url"):
                self._add_feed(url, title, _folder(path or _category(fields)), fields)
                self.read(element, path)
            elif len(element):
                self.read(element, (*path, title) if title else path)
            elif title:
                self._add_folder(_folder((*path, title)))

    def _add_feed(self, url: str, title: str, folder: str | None, fields: dict[str, str]) -> None:
        try:
            address = _address(url, fields)
        except InvalidAddressError as error:
            self.skipped.setdefault(url, Skipped(url[:URL_CHARACTERS], title, error.message))
        else:
            new = Outline(address, title, folder, resolve(fields.get("htmlurl")))
            first = self.feeds.setdefault(address, new)
            # Feedbin lists a feed again under each of its tags.
            self.feeds[address] = replace(first, folder=first.folder or folder)
        self._add_folder(folder)
        if len(self.feeds) + len(self.skipped) > OPML_FEEDS:
            raise OpmlTooLargeError(f"The OPML file lists more than {OPML_FEEDS:,} feeds.")

    def _add_folder(self, name: str | None) -> None:
        if name:
            self.folders[name] = None
        if len(self.folders) > OPML_FEEDS:
            raise OpmlTooLargeError(f"The OPML file lists more than {OPML_FEEDS:,} folders.")


def _address(url: str, fields: dict[str, str]) -> str:
    kind = fields.get("type", "").lower()
    if kind.startswith(_SCRAPED_TYPES):
        raise InvalidAddressError("This is a page that FreshRSS scrapes, not a feed.")
    # Podcast directories write their feeds as links, which by the specification may also be lists.
    if not fields.get("xmlurl") and (kind == "include" or url.lower().endswith(".opml")):
        raise InvalidAddressError("This is another OPML file. Import it on its own.")
    if "." not in url and "://" not in url:  # Or "newsletter:1234" would pass for a host and a port.
        raise InvalidAddressError
    address = feed_address(url)
    # Left as written where it can be, so that an import's report quotes the file.
    return url if url.startswith(("http://", "https://")) else address


def _category(fields: dict[str, str]) -> tuple[str, ...]:
    """Newsboat writes tags in place of folders: commas part them, and slashes nest."""
    first = fields.get("category", "").partition(",")[0]
    return tuple(name for name in first.split("/") if name.strip())


def _folder(path: tuple[str, ...]) -> str | None:
    return _name(" / ".join(path[:_FOLDER_LEVELS])) or None


def _name(text: str) -> str:
    """As a feed or a folder may be called."""
    short = one_line(_CONTROLS.sub("", text), NAME_CHARACTERS)
    return one_line(unicodedata.normalize("NFC", short), NAME_CHARACTERS)  # Normalising may lengthen it.


def _lines(opml: Opml) -> Iterator[str]:
    by_folder: dict[str | None, list[Outline]] = {name: [] for name in opml.folders}
    for feed in opml.feeds:
        by_folder.setdefault(feed.folder, []).append(feed)
    unfiled = by_folder.pop(None, [])
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<opml version="2.0">'
    yield "  <head><title>Leafpost subscriptions</title></head>"
    yield "  <body>"
    for name, feeds in by_folder.items():
        yield f"    <outline{_attributes(text=name, title=name)}>"
        yield from (f"      {_feed_tag(feed)}" for feed in feeds)
        yield "    </outline>"
    yield from (f"    {_feed_tag(feed)}" for feed in unfiled)
    yield "  </body>"
    yield "</opml>"


def _feed_tag(feed: Outline) -> str:
    names = _attributes(text=feed.title, title=feed.title)
    return f'<outline type="rss"{names}{_attributes(xmlUrl=feed.url, htmlUrl=feed.site_url)}/>'


def _attributes(**values: str | None) -> str:
    return "".join(
        f' {key}="{escape(without_controls(value))}"' for key, value in values.items() if value is not None
    )
