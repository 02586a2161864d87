"""What a page says about itself: JSON-LD, OpenGraph, meta tags and microformats."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from leafpost.formats.dates import parse_date
from leafpost.formats.feeds import values
from leafpost.formats.feeds.markup import untyped_to_text
from leafpost.formats.pages.elements import words_of
from leafpost.formats.text import without_controls
from leafpost.formats.urls import origin_of, resolve

_ARTICLE_TYPE = re.compile("Article|Posting|Report|Review|Recipe|VideoObject")
_SEPARATOR = re.compile(r"\s[-|–—·•»/:]{1,2}\s|\s?[|｜]\s?")
_BY = re.compile(r"\A(?:(?:written |posted )?by|von|par|por)[:\s]+", re.IGNORECASE)
_NO_NAME = re.compile(r"https?:|www\.|@|\d{3}|\Aauthors?\Z", re.IGNORECASE)
_LONGEST_BYLINE = 100
_AUTHOR_KEYS = (
    "author article:author parsely-author sailthru.author dc.creator dcterms.creator citation_author byl"
)
_DATE_KEYS = """article:published_time datepublished article:published og:published_time parsely-pub-date
    sailthru.date pubdate publishdate publish-date citation_publication_date citation_date
    dc.date.issued dcterms.issued dcterms.created dc.date date"""
_BYLINES = etree.XPath(
    "(//@rel[.='author'] | //@itemprop[contains(., 'author')])/..",
)
_NAMED_BYLINES = etree.XPath("//@class[contains(., 'author') or contains(., 'byline')]/..")
_BYLINE_CLASS = re.compile(r"(?<!\S)(?:(?:p|post|entry|article)[-_]+)?(?:author|byline)(?:[-_]*name)?(?!\S)")


class Metadata:
    def __init__(self, root: HtmlElement, url: str | None) -> None:
        self._root = root
        self._meta: dict[str, list[str]] = {}
        for tag in root.iter("meta"):
            if content := tag.get("content", "").strip():
                for key in filter(None, map(tag.get, ("property", "name", "itemprop", "http-equiv"))):
                    self._meta.setdefault(key.lower(), []).append(without_controls(content))
        things = list(_linked_data(root))
        self._by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
        self._article = next((each for each in things if _ARTICLE_TYPE.search(str(each.get("@type")))), {})
        base = root.find(".//base[@href]")
        canonical = root.find(".//link[@rel='canonical']")
        declared = (url, self.first("og:url"), None if canonical is None else canonical.get("href"))
        self.addresses = [address for each in declared if (address := resolve(each))]
        """Where the page was found, then where it says that it lives."""
        own = next(iter(self.addresses), None)
        self.base_url = (None if base is None else resolve(base.get("href"), own)) or own

    def first(self, keys: str) -> str:
        return next(self._all(keys), "")

    def title(self) -> str:
        """The declared title without the site's name, which the page's own heading helps to tell apart."""
        declared = [
            *self._all("og:title twitter:title citation_title"),
            *self._linked("headline"),
            self._root.findtext(".//title") or "",
        ]
        titles = [title for each in declared[:10] if (title := _line(each))]
        site = _line(self.first("og:site_name")).casefold()
        titles = [title for title in titles if title.casefold() != site] or titles
        headings = [_line(words_of(each)) for each in islice(self._root.iter("h1"), 10)]
        headings = [heading for heading in headings if heading and heading.casefold() != site]
        if not titles:
            return next(iter(headings), "")
        title = titles[0]
        for heading in sorted(headings, key=len, reverse=True):
            rest = title.removeprefix(heading)
            if not rest or (rest != title and _SEPARATOR.match(rest) and 2 * len(heading) > len(rest)):
                return heading
        return _without_site(title, site, self.addresses)

    def author(self) -> str | None:
        for names in (self._linked("author", "name"), *map(self._all, _AUTHOR_KEYS.split()), self._byline()):
            lines = (_BY.sub("", _line(name)) for name in islice(names, 20))
            if author := values.author(line for line in lines if not _NO_NAME.search(line)):
                return author
        return None

    def published_at(self) -> int | None:
        return next(filter(None, map(parse_date, islice(self._dates(), 20))), None)

    def language(self) -> str | None:
        declared = [*map(self._root.get, ("lang", "xml:lang")), *self._all("content-language og:locale")]
        return next(
            filter(None, map(values.language, filter(None, [*declared, *self._linked("inLanguage")]))), None
        )

    def image_url(self) -> str | None:
        declared = [
            *self._all("og:image og:image:url twitter:image twitter:image:src"),
            *self._linked("image", "url"),
        ]
        return next(filter(None, (resolve(each, self.base_url) for each in declared)), None)

    def article_text(self) -> str:
        """A page that is built by scripts may still give its text to search engines."""
        return next(self._linked("articleBody"), "")

    def _all(self, keys: str) -> Iterator[str]:
        return (content for key in keys.split() for content in self._meta.get(key, ()))

    def _linked(self, key: str, inner_key: str = "@value") -> Iterator[str]:
        """A JSON-LD value may be a string, an object, a reference to one, or a list of those."""
        for value in _listed(self._article.get(key)):
            if isinstance(value, dict):
                value = value.get(inner_key) or self._by_id.get(str(value.get("@id")), {}).get(inner_key)
            yield from (without_controls(each) for each in _listed(value) if isinstance(each, str))

    def _dates(self) -> Iterator[str]:
        yield from self._linked("datePublished")
        yield from self._linked("uploadDate")
        yield from self._all(_DATE_KEYS)
        for path in (".//*[@itemprop='datePublished']", ".//article//time", ".//time"):
            if (element := self._root.find(path)) is not None:
                yield element.get("datetime") or element.get("content") or words_of(element)

    def _byline(self) -> Iterator[str]:
        marked: list[HtmlElement] = _BYLINES(self._root)[:5] or [
            each for each in _NAMED_BYLINES(self._root) if _BYLINE_CLASS.search(each.get("class"))
        ]
        for element in marked[:5]:
            inner = element.find(".//*[@itemprop='name']")
            name = words_of(element) if inner is None else inner.get("content") or words_of(inner)
            if 0 < len(name) <= _LONGEST_BYLINE:
                yield name
                return


def _line(text: str) -> str:
    return values.title(without_controls(untyped_to_text(text[:2_000])))


def _without_site(title: str, site: str, addresses: list[str]) -> str:
    separators = list(_SEPARATOR.finditer(title))
    if not separators:
        return title
    host = " ".join(map(origin_of, addresses))
    first, last = separators[0], separators[-1]
    for name, rest in (
        (title[last.end() :], title[: last.start()]),
        (title[: first.start()], title[first.end() :]),
    ):
        name = name.casefold()
        if rest and (name == site or (len(name) > 2 and name.removeprefix("the ").replace(" ", "") in host)):
            return rest
    return title[: last.start()] if "|" in last[0] and last.start() > len(title) / 2 else title


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list) else [value]


def _linked_data(root: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in root.iter("script"):
        if script.get("type") != "application/ld+json":
            continue
        try:
            document = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for thing in _listed(document):
            if isinstance(thing, dict):
                yield from (each for each in _listed(thing.get("@graph", thing)) if isinstance(each, dict))
