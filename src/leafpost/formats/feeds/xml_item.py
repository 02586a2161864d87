"""One RSS item or Atom entry. They share a reader because publishers mix their elements freely."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape

from leafpost.formats.dates import parse_date
from leafpost.formats.feeds import values
from leafpost.formats.feeds.constructs import as_html, as_text, declared_base
from leafpost.formats.feeds.elements import XML_BASE, XML_LANG, Children, base_of, text_in
from leafpost.formats.feeds.markup import decode_references
from leafpost.formats.feeds.media import Media
from leafpost.formats.feeds.model import Item
from leafpost.formats.urls import resolve
from leafpost.formats.xml.document import Element, attribute

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_PUBLISHED = ("pubdate", "atom:published", "atom:issued", "dc:date", "dc:issued", "dc:created", "published")
_UPDATED = ("atom:created", "atom:updated", "atom:modified", "dc:modified", "updated", "date", "atom:pubdate")
_BODIES = ("content:encoded", "atom:content", "xhtml:body", "yandex:full-text", "fulltext", "content")
_TEASERS = ("description", "atom:summary", "dc:description", "summary", "atom:description", "itunes:summary")
# A lesser element is the real body if it is twice as long, and this much more.
_MISPLACED_BODY = 500
_VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)


@dataclass(frozen=True)
class Inherited:
    """What an item takes from its feed."""

    base: str | None
    has_xml_base: bool
    author: str | None
    language: str | None


def read_item(item: Children, feed: Inherited) -> Item:
    base = base_of(item.element, feed.base)
    media = Media(item, base)
    # FeedBurner's link is a redirect on its own host; the content's addresses are relative to the original.
    original_url = resolve(item.text("feedburner:origlink"))
    url = page_link(item, base) or original_url or _permalink(item, base)
    title = title_of(item) or _first_text(media.all("media:title"))

    source, content, summary = _body(item, media)
    if _VIDEO_ID.fullmatch(video := item.text("yt:videoid")):
        content = f'<iframe src="https://www.youtube.com/embed/{video}"></iframe>{content}'
    if (gallery := media.gallery()) and "<img" not in content:
        content += "".join(f'<p><img src="{escape(picture)}"></p>' for picture in gallery)
    own_bases = [] if source is None else declared_base(source)
    for holder in own_bases:
        base = base_of(holder, base)
    has_xml_base = feed.has_xml_base or own_bases or item.element.get(XML_BASE)
    language = (None if source is None else source.get(XML_LANG)) or item.element.get(XML_LANG)

    return Item(
        guid=values.guid(item.text("guid", "atom:id") or item.element.get(_RDF_ABOUT, "").strip()),
        url=url,
        title=title,
        author=author_of(item) or _borrowed_author(item) or feed.author,
        published_at=next(filter(None, map(parse_date, item.texts(*_PUBLISHED, *_UPDATED))), None),
        tags=values.tags(_categories(item)),
        content=content,
        summary="" if summary == f"<p>{title}</p>" else summary,
        base_url=base if has_xml_base else original_url or url or base,
        image_url=media.image_url(),
        enclosures=media.enclosures,
        language=values.language(language or item.text("dc:language")) or feed.language,
    )


def title_of(parent: Children) -> str:
    return (
        _first_text(parent.all("title"))
        or _first_text(parent.all("atom:title"), is_atom=True)
        or _first_text(parent.all("dc:title", "itunes:title"))
    )


def page_link(parent: Children, base: str | None) -> str | None:
    """The web page that an item or a feed stands for, among all its links."""
    for link in parent.all("link"):
        if (text := text_in(link)) and (url := _address(text, link, base)):
            return url
    alternates = [
        link
        for link in parent.all("atom:link", "link")
        if attribute(link, "rel").lower() in ("", "alternate")
    ]
    for link in sorted(alternates, key=lambda link: "html" not in (attribute(link, "type") or "html")):
        if url := _address(attribute(link, "href") or text_in(link), link, base):
            return url
    return None


def author_of(parent: Children) -> str | None:
    people = (
        person.text("atom:name", "name") or person.text("atom:email", "email") or text_in(person.element)
        for person in parent.within("atom:author", "author")
    )
    return (
        values.author(parent.texts("dc:creator"))
        or values.author(people)
        or values.author(parent.texts("itunes:author"))
    )


def _address(reference: str, link: Element, base: str | None) -> str | None:
    if reference.startswith("www."):
        reference = f"https://{reference}"
    return resolve(decode_references(reference), base_of(link, base))


def _permalink(item: Children, base: str | None) -> str | None:
    for guid in item.all("guid", "atom:id"):
        claim = attribute(guid, "isPermaLink").lower()
        # RSS calls every guid a permalink by default, but "1234" is no relative address.
        text = text_in(guid)
        if claim != "false" and (url := resolve(text, base if claim and text.startswith("/") else None)):
            return url
    return resolve(item.element.get(_RDF_ABOUT))


def _borrowed_author(item: Children) -> str | None:
    """An Atom entry copied from another feed names that feed's author."""
    return next(filter(None, map(author_of, item.within("atom:source"))), None)


def _first_text(elements: Iterable[Element], *, is_atom: bool = False) -> str:
    return next(filter(None, (values.title(as_text(element, is_atom=is_atom)) for element in elements)), "")


def _body(item: Children, media: Media) -> tuple[Element | None, str, str]:
    """The element that holds the fullest body, that body, and a separate teaser."""
    bodies, teasers = _filled(item.all(*_BODIES)), _filled(item.all(*_TEASERS))
    candidates = bodies + teasers or _filled([*media.all("media:description"), *item.all("itunes:subtitle")])
    source, body = None, ""
    for element, html in candidates:
        if not body or len(html) > 2 * len(body) + _MISPLACED_BODY:
            source, body = element, html
    teaser = teasers[0][1] if teasers else ""
    return source, body, "" if teaser == body else teaser


def _filled(elements: Iterable[Element]) -> list[tuple[Element, str]]:
    return [(element, html) for element in elements if (html := as_html(element))]


def _categories(item: Children) -> Iterator[str]:
    for category in item.all("category", "atom:category", "dc:subject"):
        # Blogger files every entry under a category that names its kind.
        if not category.get("scheme", "").endswith("#kind"):
            yield category.get("label") or category.get("term") or text_in(category)
