"""From a fetched document to articles. This is what the process pool runs."""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct, structs

from leafpost.formats.articles import PreparedArticle, key_of, prepare_article
from leafpost.formats.feeds.model import Feed, HubLinks, Item
from leafpost.formats.html.stored import excerpt, text_of
from leafpost.formats.urls import guid_identity, link_identity

_PREVIEWED_ITEMS = 5
_STUB_SHARE = 0.7
_STUB_CHARACTERS, _STUB_MARKUP, _CAPTION_CHARACTERS = 600, 3_000, 60
_TAG = re.compile(r"<[^<>]*>")


class PreparedItem(Struct, array_like=True):
    fingerprint: int
    published_at: int | None
    has_own_link: bool
    """No other item of the document has its link."""
    article: PreparedArticle | None
    """None if the fingerprint was known, which spares the work."""


class PreparedFeed(Struct):
    title: str
    site_url: str | None
    icon_url: str | None
    refresh_seconds: int | None
    items: list[PreparedItem]
    warning: str | None
    has_stubs: bool
    """Most items only point to their page."""
    hub: HubLinks


def prepare_feed(
    data: bytes, url: str, content_type: str | None, known: frozenset[int], wants_texts: bool = True
) -> PreparedFeed:
    # Imported here, so that the server can name this function without loading the parsers.
    from leafpost.formats.feeds.parse import parse_feed

    feed = parse_feed(data, url=url, content_type=content_type)
    distinct: dict[tuple[Any, ...], Item] = {}
    for item in feed.items:
        if not _is_blank(item):
            # An item that is listed again under another category or campaign counts once.
            link = link_identity(item.url) if item.url else ""
            shown = (item.title, item.published_at, item.content, item.enclosures, item.image_url)
            distinct.setdefault((guid_identity(item.guid), link, shown), item)
    guid_uses = Counter(guid for guid, _, _ in distinct)
    link_uses = Counter(link for _, link, _ in distinct)

    items, new = [], []
    for (guid, link, _), item in distinct.items():
        content_key = key_of(msgspec.msgpack.encode(item))
        has_usable_guid = bool(guid) and guid_uses[guid] == 1
        # An item whose guid turns out to be shared must be stored again, without it.
        fingerprint = content_key if has_usable_guid else ~content_key
        items.append(PreparedItem(fingerprint, item.published_at, bool(link) and link_uses[link] == 1, None))
        if fingerprint not in known:
            new.append((items[-1], item, has_usable_guid))
    # One step at a time for all the items is quicker: its code stays in the processor's cache.
    cleaned = _html_and_teasers([item for _, item, _ in new])
    for (prepared, item, has_usable_guid), (html, teaser) in zip(new, cleaned, strict=True):
        prepared.article = prepare_article(item, html, teaser, has_usable_guid)
        if not wants_texts:
            prepared.article.text = ""
    has_stubs = sum(map(_is_stub, distinct.values())) > _STUB_SHARE * len(distinct)
    return PreparedFeed(
        feed.title,
        feed.site_url,
        feed.icon_url,
        feed.refresh_seconds,
        items,
        feed.warning,
        has_stubs,
        feed.hub,
    )


def preview_feed(data: bytes, url: str, content_type: str | None) -> Feed:
    """The feed with only its first few items, each with a title and no body."""
    from leafpost.formats.feeds.parse import parse_feed
    from leafpost.formats.html.sanitize import sanitize

    feed = parse_feed(data, url=url, content_type=content_type)
    items = [
        structs.replace(
            item,
            title=item.title or excerpt(text_of(sanitize(item.content, None)), 100),
            content="",
            summary="",
        )
        for item in feed.items[:_PREVIEWED_ITEMS]
    ]
    return structs.replace(feed, items=items)


def _is_stub(item: Item) -> bool:
    """Short posts without a title, episodes, videos and comics are short, but whole."""
    if not item.url or not item.title or len(item.content) > _STUB_MARKUP:
        return False
    if any(file.mime_type.startswith(("audio", "video")) for file in item.enclosures):
        return False
    if (length := len(_TAG.sub("", item.content).strip())) >= _STUB_CHARACTERS:
        return False
    is_whole = "data-embed" in item.content or "<iframe" in item.content
    return not is_whole and not ("<img" in item.content and length < _CAPTION_CHARACTERS)


def _is_blank(item: Item) -> bool:
    return not (item.title or item.url or item.content or item.enclosures or item.image_url)


def _html_and_teasers(items: list[Item]) -> list[tuple[str, str]]:
    from leafpost.formats.html.sanitize import sanitize

    return [
        (
            sanitize(item.content, item.base_url),
            "" if item.summary in ("", item.title) else text_of(sanitize(item.summary, item.base_url)),
        )
        for item in items
    ]
