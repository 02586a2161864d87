"""What the allow-list can't do: addresses, lazy images, tracking pixels, embeds and code classes.

This runs over the cleaner's canonical output. It only drops attributes or writes escaped values.
"""

import re
from functools import cached_property

from leafpost.formats.html.allowed import ID_PREFIX, LAZY_SOURCES, LAZY_SRCSETS, LINK_SCHEMES
from leafpost.formats.html.embeds import embed_of
from leafpost.formats.html.tags import (
    Attributes,
    escape,
    pixels,
    read_attributes,
    rewrite_srcset,
    unescape,
    write_attributes,
    write_tag,
)
from leafpost.formats.urls import resolve

# Most of these tags are links with only an address, which need not be taken apart.
_TAG = re.compile(r'<(?:a href="([^"]*)"|(a|img|source|video|audio|track|embed|pre|code)( [^>]*)?)>')
_ID = re.compile(r' (?:id|name)="([^"]*)"')
_OTHER_SCHEMES = tuple(f"{scheme}:" for scheme in LINK_SCHEMES)
_REL = "noopener noreferrer"
_CODE_LANGUAGE = re.compile(r"(?:^|\s)lang(?:uage)?-([\w+#-]{1,40})(?!\S)", re.ASCII)
# Anything shorter is a placeholder for a lazy image.
_INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif);base64,[A-Za-z0-9+/=\s]{200,}+")
_HIDDEN = re.compile(
    r"display:\s*none|visibility:\s*hidden|(?<![\w-])(?:width|height):\s*[01]px", re.IGNORECASE
)
_TRACKER = re.compile(
    r"""https?://(?: (?:feeds2?\.feedburner|feedproxy\.google)\.com/~(?:r|ff)/
    | (?:pixel|stats)\.(?:wp|wordpress)\.com/ | medium\.com/_/stat | feeds\.feedblitz\.com/~/i/
    | (?:www\.|ssl\.)?google(?:-analytics|tagmanager)\.com/ | (?:www\.)?facebook\.com/tr\b
    | [\w.-]+\.(?:doubleclick\.net|feedsportal\.com|scorecardresearch\.com)/
    | blogger\.googleusercontent\.com/tracker/ | vg\d+\.met\.vgwort\.de/ )""",
    re.VERBOSE,
)
# Without its style, a picture of an emoji would be several lines high.
_EMOJI = re.compile(r"/images/core/emoji/|/twemoji/")


def rewrite_tags(clean: str, base_url: str | None) -> str:
    return _TAG.sub(_Rewriter(clean, base_url).tag, clean)


class _Rewriter:
    def __init__(self, clean: str, base_url: str | None) -> None:
        self._clean = clean
        self._base = base_url
        self._own_fragment = f"{base_url.partition('#')[0]}#" if base_url else None
        self._last_image = ("", 0)

    def tag(self, found: re.Match[str]) -> str:
        href, name, source = found.groups()
        if name is None:
            return self._link(unescape(href), "")
        attributes = read_attributes(source or "")
        if name == "a":
            return self._anchor(attributes)
        if name in ("pre", "code"):
            if language := _CODE_LANGUAGE.search(attributes.pop("class", "")):
                attributes["class"] = f"language-{language[1]}"
            return write_tag(name, attributes)
        if not attributes.keys().isdisjoint(LAZY_SOURCES):
            _forget_placeholder(attributes)
        attributes = self._with_sources(attributes)
        if name == "img":
            return self._image(attributes, found)
        if name == "embed":
            return _frame(attributes)
        if name in ("audio", "video"):
            attributes |= {"controls": "", "preload": "none"}
        elif "src" not in attributes and "srcset" not in attributes:
            return ""
        return write_tag(name, attributes)

    def _anchor(self, attributes: Attributes) -> str:
        if embed := embed_of(attributes.pop("data-embed", "")):
            return write_tag("a", {"href": embed.watch_url, "data-embed": embed.embed_url})
        if "name" in attributes:
            attributes["name"] = _prefixed(attributes["name"])
        return self._link(attributes.pop("href", ""), write_attributes(attributes))

    def _link(self, href: str, other_attributes: str) -> str:
        target = self._target(href.strip())
        if target is None:
            return f"<a{other_attributes}>"
        rel = "" if target.startswith("#") else f' rel="{_REL}"'
        return f'<a href="{escape(target)}"{other_attributes}{rel}>'

    def _target(self, href: str) -> str | None:
        if href.startswith("#"):
            return f"#{_prefixed(href[1:])}" if href[1:] else None
        if href[:8].lower().startswith(_OTHER_SCHEMES):
            return href
        url = self._resolve(href)
        # Some generators write a footnote's link with the article's whole address.
        if url and self._own_fragment and url.startswith(self._own_fragment):
            name = _prefixed(url.removeprefix(self._own_fragment))
            if name in self._ids:
                return f"#{name}"
        return url

    @cached_property
    def _ids(self) -> set[str]:
        return {_prefixed(unescape(name)) for name in _ID.findall(self._clean)}

    def _with_sources(self, attributes: Attributes) -> Attributes:
        """With absolute `src`, `srcset` and `poster`, or none. A lazy address beats its placeholder."""
        sources = [attributes.pop(key) for key in (*LAZY_SOURCES, "src") if key in attributes]
        srcsets = [attributes.pop(key) for key in (*LAZY_SRCSETS, "srcset") if key in attributes]
        settled = {
            "src": next(filter(None, map(self._source, sources)), None),
            "srcset": next(filter(None, (rewrite_srcset(each, self._resolve) for each in srcsets)), None),
            "poster": self._resolve(attributes.pop("poster", "")),
        }
        return {key: value for key, value in settled.items() if value} | attributes

    def _source(self, reference: str) -> str | None:
        return reference if _INLINE_IMAGE.fullmatch(reference) else self._resolve(reference)

    def _resolve(self, reference: str) -> str | None:
        return resolve(reference, self._base)

    def _image(self, attributes: Attributes, found: re.Match[str]) -> str:
        source = attributes.get("src") or attributes.get("srcset", "").partition(" ")[0].rstrip(",")
        if not source or _is_unseen(source, attributes):
            return ""
        if attributes.get("alt") and _EMOJI.search(source):
            return escape(attributes["alt"])
        # A lazy image is often followed by its own copy, from within <noscript>.
        last_source, last_end = self._last_image
        self._last_image = (source, found.end())
        if source == last_source and not self._clean[last_end : found.start()].strip():
            return ""
        return write_tag("img", {"src": source} | attributes)


def _frame(attributes: Attributes) -> str:
    source, title = attributes.get("src", ""), attributes.get("title", "").strip()
    if not source.startswith("http") or _is_unseen(source, attributes):
        return ""
    if embed := embed_of(source):
        link = write_tag("a", {"href": embed.watch_url, "data-embed": embed.embed_url})
        return f"{link}{escape(title or embed.label)}</a>"
    return f"{write_tag('a', {'href': source, 'rel': _REL})}{escape(title or source.partition('?')[0])}</a>"


def _forget_placeholder(attributes: Attributes) -> None:
    """Until its script runs, a lazy image may be hidden or one pixel large, as a tracker is."""
    attributes.pop("style", None)
    for side in ("width", "height"):
        if pixels(attributes, side) in (0, 1):
            del attributes[side]


def _is_unseen(source: str, attributes: Attributes) -> bool:
    """Whether it is there to count readers, not to be looked at. Takes `style` out of the attributes."""
    style = attributes.pop("style", "")
    sides = [side for name in ("width", "height") if (side := pixels(attributes, name)) is not None]
    return bool((sides and max(sides) <= 1) or _HIDDEN.search(style) or _TRACKER.match(source))


def _prefixed(name: str) -> str:
    return name if name.startswith(ID_PREFIX) else ID_PREFIX + name
