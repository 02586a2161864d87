"""JSON Feed 1 and 1.1. A value of the wrong type is passed over, and costs no item."""

import json
from typing import Any

from leafpost.domain.limits import MARKUP_DEPTH
from leafpost.formats.dates import parse_date
from leafpost.formats.feeds import markup, values
from leafpost.formats.feeds.hubs import hub_links
from leafpost.formats.feeds.model import Enclosure, Feed, InvalidFeedError, Item
from leafpost.formats.text import without_controls
from leafpost.formats.urls import resolve

_Object = dict[str, Any]


def read_json_feed(text: str, url: str | None) -> Feed:
    feed = _decode(text)
    is_declared = "jsonfeed.org" in _text(feed, "version")
    if not is_declared and not (isinstance(feed.get("items"), list) and _text(feed, "title")):
        raise InvalidFeedError("This is not a feed: it is JSON, but not JSON Feed.")
    site_url = resolve(_text(feed, "home_page_url"), url)
    base, author, language = url or site_url, _author(feed), values.language(_text(feed, "language"))
    hubs = [hub for hub in _objects(feed, "hubs") if _text(hub, "type").lower() in ("websub", "pubsubhubbub")]
    links = [("self", _text(feed, "feed_url")), *(("hub", _text(hub, "url")) for hub in hubs)]
    return Feed(
        kind="json",
        title=values.title(markup.decode_references(_text(feed, "title"))),
        site_url=site_url,
        description=values.description(markup.untyped_to_text(_text(feed, "description"))),
        icon_url=resolve(_text(feed, "favicon", "icon"), base),
        language=language,
        items=[_item(item, base, author, language) for item in _objects(feed, "items")],
        hub=hub_links(links, url),
    )


def _decode(text: str) -> _Object:
    # Numbers stay as written: an id may be one, of any length. msgspec would refuse the whole feed for
    # half an emoji or a raw line break in a string; `raw_decode` also ignores junk after the end.
    decoder = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
    try:
        feed: _Object = decoder.raw_decode(text)[0]
    except RecursionError as error:
        raise InvalidFeedError(f"The feed is nested more than {MARKUP_DEPTH} levels deep.") from error
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated string") or "}" not in text[error.pos :]:
            raise InvalidFeedError("The feed is cut short: it ends before its closing brace.") from error
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidFeedError(f"The feed is not valid JSON at {place}: {error.msg}.") from error
    return feed


def _item(item: _Object, base: str | None, author: str | None, language: str | None) -> Item:
    guid = _text(item, "id")
    url = resolve(_text(item, "url", "external_url"), base) or resolve(guid)
    summary = markup.untyped_to_html(_text(item, "summary"))
    content = markup.untyped_to_html(_text(item, "content_html"))
    content = content or markup.text_to_html(_text(item, "content_text")) or summary
    return Item(
        guid=values.guid(guid),
        url=url,
        title=values.title(markup.decode_references(_text(item, "title"))),
        author=_author(item) or author,
        published_at=parse_date(_text(item, "date_published")) or parse_date(_text(item, "date_modified")),
        tags=values.tags(map(_string, _list(item, "tags"))),
        content=content,
        summary="" if summary == content else summary,
        base_url=url or base,
        image_url=resolve(_text(item, "image", "banner_image"), base),
        enclosures=values.enclosures(
            filter(None, (_enclosure(attachment, base) for attachment in _objects(item, "attachments")))
        ),
        language=values.language(_text(item, "language")) or language,
    )


def _enclosure(attachment: _Object, base: str | None) -> Enclosure | None:
    url = resolve(_text(attachment, "url"), base)
    if url is None:
        return None
    return Enclosure(
        url,
        values.media_type(_text(attachment, "mime_type"), url),
        values.count(_text(attachment, "size_in_bytes")),
        values.duration(_text(attachment, "duration_in_seconds")),
    )


def _author(parent: _Object) -> str | None:
    people = _list(parent, "authors") or _list(parent, "author")
    return values.author(_text(p, "name") if isinstance(p, dict) else _string(p) for p in people)


def _text(parent: _Object, *keys: str) -> str:
    return next(filter(None, (_string(parent.get(key)) for key in keys)), "")


def _string(value: object) -> str:
    return without_controls(value).strip() if isinstance(value, str) else ""


def _list(parent: _Object, key: str) -> list[Any]:
    """A lone value counts as a list of one."""
    value = parent.get(key)
    return value if isinstance(value, list) else [value] if value else []


def _objects(parent: _Object, key: str) -> list[_Object]:
    return [value for value in _list(parent, key) if isinstance(value, dict)]
