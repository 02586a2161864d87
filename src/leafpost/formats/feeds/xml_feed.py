"""RSS 0.9x to 2.0, RDF and Atom: the document and what it says about itself."""

from leafpost.formats.feeds import values
from leafpost.formats.feeds.constructs import as_text
from leafpost.formats.feeds.elements import XML_BASE, XML_LANG, Children, Names, base_of, text_in
from leafpost.formats.feeds.hubs import hub_links
from leafpost.formats.feeds.model import Feed, InvalidFeedError
from leafpost.formats.feeds.xml_item import Inherited, author_of, page_link, read_item, title_of
from leafpost.formats.urls import resolve
from leafpost.formats.xml.document import Element, attribute, local_name, read_xml
from leafpost.formats.xml.vocabulary import Vocabulary

_VOCABULARY = Vocabulary(
    noun="feed",
    a_noun="a feed",
    error=InvalidFeedError,
    roots=frozenset({"rss", "rdf", "feed", "channel"}),
    records=frozenset({"item", "entry"}),
    texts=frozenset(
        {"title", "subtitle", "description", "summary", "content", "content:encoded", "dc:creator"}
        | {"itunes:summary", "itunes:subtitle", "media:description", "media:title"}
    ),
    allows_entities=True,
)
_HOUR = 3_600
_DAY = 24 * _HOUR
_PERIODS = {"hourly": _HOUR, "daily": _DAY, "weekly": 7 * _DAY, "monthly": 30 * _DAY, "yearly": 365 * _DAY}


def read_xml_feed(text: str, url: str | None) -> Feed:
    root = read_xml(text, _VOCABULARY)
    is_atom = local_name(root) == "feed"
    container = next((child for child in root if local_name(child) == "channel"), root)
    if local_name(container) == "rdf" and not any("/rss" in uri for uri in root.nsmap.values()):
        raise InvalidFeedError("This is not a feed: it is RDF with no channel.")
    names = Names(container)
    channel = Children(container, names)
    # RDF keeps its items and its image beside the channel, and so do some RSS generators.
    holders = [channel] if container is root else [channel, Children(root, names)]

    base = base_of(root, url) if container is root else base_of(container, base_of(root, url))
    has_xml_base = any(holder.element.get(XML_BASE) for holder in holders)
    site_url = page_link(channel, base)
    links = channel.all("atom:link", "link")
    hub = hub_links(((attribute(link, "rel"), attribute(link, "href")) for link in links), base)
    if not is_atom and not has_xml_base:
        base = site_url or base  # RSS has no rule, and its feeds are often served from another host.
    declared = channel.text("language", "dc:language") or container.get(XML_LANG) or root.get(XML_LANG, "")
    inherited = Inherited(
        base=base or site_url,
        has_xml_base=has_xml_base,
        author=author_of(channel) or values.author(channel.texts("managingeditor")),
        language=values.language(declared),
    )
    return Feed(
        kind="atom" if is_atom else "rss",
        title=title_of(channel),
        site_url=site_url,
        description=_description(channel),
        icon_url=_icon(holders, inherited.base),
        language=inherited.language,
        refresh_seconds=_refresh_seconds(channel),
        items=[read_item(Children(item, names), inherited) for item in _items(root, names)],
        hub=hub,
    )


def _items(parent: Element, names: Names) -> list[Element]:
    """At any depth, since an element left open, or a second channel, wraps the items after it."""
    items = []
    for child in parent:
        if names.of(child) in ("item", "atom:entry"):
            items.append(child)
        elif len(child):
            items += _items(child, names)
    return items


def _description(channel: Children) -> str:
    elements = channel.all("description", "atom:subtitle", "atom:tagline", "itunes:summary")
    return next(filter(None, (values.description(as_text(e, is_atom=False)) for e in elements)), "")


def _icon(holders: list[Children], base: str | None) -> str | None:
    """An icon proper comes first; a logo or cover art is better than nothing."""
    channel = holders[0]
    references = [
        *channel.texts("atom:icon", "webfeeds:icon"),
        *(image.text("url") for holder in holders for image in holder.within("image")),
        *channel.texts("atom:logo"),
        *(attribute(image, "href") or text_in(image) for image in channel.all("itunes:image")),
    ]
    return next(filter(None, (resolve(reference, base) for reference in references)), None)


def _refresh_seconds(channel: Children) -> int | None:
    ttl = 60 * (values.count(channel.text("ttl")) or 0)
    period = _PERIODS.get(channel.text("sy:updateperiod").lower(), 0)
    frequency = values.count(channel.text("sy:updatefrequency")) or 1
    return min(max(ttl, period // frequency), _PERIODS["yearly"]) or None
