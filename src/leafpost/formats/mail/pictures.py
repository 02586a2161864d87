"""A message's images: those that it carries, and those that only space it out or count its readers."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_to_bytes

from leafpost.domain.limits import IMAGE_BYTES
from leafpost.formats.images import image_type
from leafpost.formats.mail.addresses import image_address
from leafpost.formats.mail.fields import identifier
from leafpost.formats.mail.model import MailFile
from leafpost.formats.mail.parts import Part, from_base64
from leafpost.formats.urls import resolve

_THICKEST_SPACER = 3
_ONE_PIXEL = re.compile(rb"GIF8.a\x01\x00\x01\x00|\x89PNG.{8}IHDR\x00\x00\x00\x01\x00\x00\x00\x01", re.DOTALL)
_CONTENT_ID = re.compile(r"""cid:[^\s"'<>()]++""", re.IGNORECASE)
_UNSEEN = re.compile(
    r"""/(?: (?:track(?:ing)?|trk|wf|e|email|mail)/(?:open(?:ed|s)?|o)(?:[/?.]|\Z)
    | (?:open|pixel|beacon|track(?:er|ing)?)(?:\.(?:gif|php|aspx?))?(?:\?|\Z)
    | (?:spacer|blank|clear|transparent|1x1)\.(?:gif|png)
    | (?:o|ss/o|CI0|I0|e2t/o|e3t/Cto)/[^?]{40} )""",
    re.IGNORECASE | re.VERBOSE,
)


class Pictures:
    def __init__(self, parts: Iterable[Part]) -> None:
        self._carried: dict[str, MailFile] = {}
        self._by_reference: dict[str, MailFile] = {}
        self._placed: set[str] = set()
        for part in parts:
            content_id, location = identifier(part.field("content-id")), part.field("content-location")
            if (content_id or location) and (image := self.carry(part.data)):
                for reference in filter(None, (content_id and f"cid:{content_id}", location)):
                    self._by_reference.setdefault(reference.lower(), image)

    def carry(self, data: bytes) -> MailFile | None:
        """None unless the bytes themselves are an image, of a size that can be kept."""
        kind = image_type(data)
        if kind is None or len(data) > IMAGE_BYTES:
            return None
        url = image_address(data)
        return self._carried.setdefault(url, MailFile(url, kind, data))

    def address(self, source: str, base_url: str | None) -> str | None:
        """Where an `<img>` should point, if at anything."""
        if source[:5].lower() == "data:":
            kind, _, encoded = source.partition(",")
            data = unquote_to_bytes(encoded)
            image = self.carry(from_base64(data) if kind.lower().endswith("base64") else data)
        else:
            image = self._referred_to(source)
        if image:
            self._placed.add(image.url)
            return None if _ONE_PIXEL.match(image.data) else image.url
        url = resolve(source, base_url)
        # A sender who knows a hash must not be able to show what came in someone else's mail.
        return None if url is None or "inline.invalid" in url.lower() else url

    def note_references(self, html: str) -> None:
        """An image that the text hides, or has as a background, is no attachment."""
        for found in _CONTENT_ID.finditer(html) if self._by_reference else ():
            if image := self._referred_to(found[0]):
                self._placed.add(image.url)

    def needs_a_place(self, image: MailFile) -> bool:
        return image.url not in self._placed and not _ONE_PIXEL.match(image.data)

    def among(self, addresses: Iterable[str]) -> list[MailFile]:
        return [self._carried[address] for address in addresses if address in self._carried]

    def _referred_to(self, source: str) -> MailFile | None:
        return self._by_reference.get(source.lower()) or self._by_reference.get(unquote(source).lower())


def is_unseen(source: str, width: float | None, height: float | None, alt: str) -> bool:
    sides = [side for side in (width, height) if side is not None]
    if sides and min(sides) <= _THICKEST_SPACER:
        return True
    # An address alone is weak evidence, so a picture that is described, or sized on purpose, stays.
    is_filler = "spacer" in source or not (alt or sides)
    return is_filler and not source.startswith("data:") and _UNSEEN.search(source) is not None
