"""An element's children by the names that the specifications use, such as `dc:creator`."""

import re
from collections.abc import Iterator, Sequence

from leafpost.formats.urls import resolve
from leafpost.formats.xml.document import Element, local_name

_XML = "{http://www.w3.org/XML/1998/namespace}"
XML_BASE, XML_LANG = f"{_XML}base", f"{_XML}lang"
# Matched loosely: publishers vary the scheme, the case, the version and the last slash.
_NAMESPACES = re.compile(
    r"""(?P<atom> w3\.org/2005/atom | purl\.org/atom/ns )
    | (?P<rss> purl\.org/rss/1\.0/?$ | purl\.org/net/rss1\.1 | netscape\.com/rdf | userland\.com/rss )
    | (?P<content> purl\.org/rss/1\.0/modules/content )
    | (?P<sy> purl\.org/rss/1\.0/modules/syndication )
    | (?P<dc> purl\.org/dc/ )
    | (?P<itunes> itunes\.com/dtds/podcast )
    | (?P<media> search\.yahoo\.com/mrss | rssboard\.org/media-rss )
    | (?P<feedburner> rssnamespace\.org/feedburner )
    | (?P<xhtml> w3\.org/1999/xhtml )""",
    re.IGNORECASE | re.VERBOSE,
)


class Names:
    """Names one document's elements. RSS's own have no prefix; Atom's have `atom:` in either format."""

    def __init__(self, container: Element) -> None:
        self._own_namespace = _namespace(container)
        self._own_prefix = "atom" if local_name(container) == "feed" else "rss"
        self._known: dict[object, str] = {}

    def of(self, element: Element) -> str:
        name = self._known.get(element.tag)
        if name is None:
            name = f"{self._prefix(element)}:{local_name(element)}".removeprefix("rss:")
            self._known[element.tag] = name
        return name

    def _prefix(self, element: Element) -> str:
        namespace = _namespace(element)
        if not namespace:
            undeclared_prefix = str(element.tag).rpartition(":")[0]
            return undeclared_prefix.lower() or self._own_prefix
        if namespace == self._own_namespace:
            return self._own_prefix
        known = _NAMESPACES.search(namespace)
        # The customary prefix is the best clue to a misspelt namespace.
        return (known.lastgroup if known else element.prefix) or "unknown"


class Children:
    def __init__(self, element: Element, names: Names) -> None:
        self.element = element
        self._names = names
        self._by_name: dict[str, list[Element]] = {}
        for child in element:
            self._by_name.setdefault(names.of(child), []).append(child)

    def has(self, *names: str) -> bool:
        return not self._by_name.keys().isdisjoint(names)

    def all(self, *names: str) -> Sequence[Element]:
        found: list[Element] = []
        for name in names:
            if name in self._by_name:
                found += self._by_name[name]
        return found

    def within(self, *names: str) -> list["Children"]:
        return [Children(element, self._names) for element in self.all(*names)]

    def texts(self, *names: str) -> Iterator[str]:
        """The texts that aren't blank, in the order of the names."""
        return (text for element in self.all(*names) if (text := text_in(element)))

    def text(self, *names: str) -> str:
        return next(self.texts(*names), "") if self.has(*names) else ""


def text_in(element: Element) -> str:
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def base_of(element: Element, inherited: str | None) -> str | None:
    """The base address within an element: each `xml:base` is resolved against the one above it."""
    return resolve(element.get(XML_BASE), inherited) or inherited


def _namespace(element: Element) -> str:
    return str(element.tag).rpartition("}")[0].removeprefix("{")
