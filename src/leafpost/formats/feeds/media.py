"""An item's audio, video and picture: enclosures, iTunes and Media RSS."""

from collections.abc import Iterable, Iterator

from leafpost.formats.feeds import values
from leafpost.formats.feeds.elements import Children, base_of, text_in
from leafpost.formats.feeds.model import Enclosure
from leafpost.formats.urls import resolve
from leafpost.formats.xml.document import Element, attribute

_PLAYABLE = ("audio/", "video/")
_FILES = ("enclosure", "atom:link", "media:content", "media:group")
_USUAL_TYPES = {"audio": "audio/mpeg", "video": "video/mp4", "image": "image/jpeg"}


class Media:
    def __init__(self, item: Children, base: str | None) -> None:
        self._item = item
        self._base = base
        self._duration = item.text("itunes:duration")
        self._groups = item.within("media:group")
        contents = [content for holder in (item, *self._groups) for content in holder.within("media:content")]
        # Media RSS allows a thumbnail or a description at each of these levels.
        self._holders = [item, *self._groups, *contents]
        self._contents = [file for content in contents if (file := self._file(content.element))]
        self.enclosures = values.enclosures(self._enclosures()) if item.has(*_FILES) else ()

    def all(self, name: str) -> list[Element]:
        return [element for holder in self._holders for element in holder.all(name)]

    def image_url(self) -> str | None:
        thumbnails = sorted(self.all("media:thumbnail"), key=_width, reverse=True)
        for element in (*thumbnails, *self._item.all("itunes:image")):
            if url := self._address(element):
                return url
        return next(_pictures((*self._contents, *self.enclosures)), None)

    def gallery(self) -> list[str]:
        """Several pictures, as Mastodon attaches them. Those with a width are sizes of one picture."""
        if len(self._contents) < 2:
            return []
        unsized = (content for content in self._item.all("media:content") if not _width(content))
        urls = list(dict.fromkeys(_pictures(filter(None, map(self._file, unsized)))))
        return urls if len(urls) > 1 else []

    def _enclosures(self) -> Iterator[Enclosure]:
        links = [link for link in self._item.all("atom:link") if attribute(link, "rel") == "enclosure"]
        enclosed = [file for file in map(self._file, (*self._item.all("enclosure"), *links)) if file]
        urls = {file.url for file in enclosed}
        yield from enclosed
        yield from self._playable(self._item)
        for group in self._groups:
            # A group holds versions of one recording, which may be enclosed already.
            versions = self._playable(group)
            yield from ([file for file in versions if file.url in urls] or versions)[:1]

    def _playable(self, holder: Children) -> list[Enclosure]:
        contents = sorted(holder.all("media:content"), key=lambda content: content.get("isDefault") != "true")
        return [file for file in map(self._file, contents) if file and file.mime_type.startswith(_PLAYABLE)]

    def _file(self, element: Element) -> Enclosure | None:
        url = self._address(element)
        if url is None:
            return None
        mime_type = values.media_type(attribute(element, "type"), url)
        if mime_type == values.UNKNOWN_TYPE:
            mime_type = _USUAL_TYPES.get(attribute(element, "medium"), mime_type)
        length = values.count(attribute(element, "length") or attribute(element, "fileSize"))
        duration = attribute(element, "duration") or self._duration
        is_timed = not mime_type.startswith(("image/", "text/", "application/pdf"))
        return Enclosure(url, mime_type, length, values.duration(duration) if is_timed else None)

    def _address(self, element: Element) -> str | None:
        reference = attribute(element, "url") or attribute(element, "href")
        return resolve(reference or ("" if len(element) else text_in(element)), base_of(element, self._base))


def _pictures(files: Iterable[Enclosure]) -> Iterator[str]:
    # WordPress lists the author's avatar as the first picture.
    return (f.url for f in files if f.mime_type.startswith("image/") and "gravatar.com/" not in f.url)


def _width(picture: Element) -> int:
    return values.count(attribute(picture, "width")) or 0
