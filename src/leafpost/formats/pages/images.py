"""Images that only a script would load."""

import re

from lxml.html import HtmlElement

from leafpost.formats.html.allowed import LAZY_SOURCES, LAZY_SRCSETS
from leafpost.formats.pages.elements import drop

_IMAGE_ADDRESS = re.compile(r"[^\s{\"]+\.(?:jpe?g|png|webp|avif|gif)(?:[?#]\S*)?", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"^data:|^$|blank|placeholder|spacer|transparent|lazy|loading|1x1|pixel", re.IGNORECASE
)


def reveal_images(body: HtmlElement) -> None:
    for fallback in list(body.iter("noscript")):
        if fallback.find(".//img") is not None and not fallback.text_content().strip():
            _prefer_fallback(fallback)
    for custom in body.iter("amp-img", "amp-anim"):
        if custom.find(".//img") is None:
            custom.tag = "img"
    for image in body.iter("img"):
        if _PLACEHOLDER.search(image.get("src", "")[:300]) and not any(
            map(image.get, (*LAZY_SOURCES, *LAZY_SRCSETS))
        ):
            _find_address(image)


def _prefer_fallback(fallback: HtmlElement) -> None:
    """What <noscript> holds is the real image; its neighbour is the stand-in."""
    fallback.tag = "span"
    fallback.attrib.clear()
    real = fallback.find(".//img")
    if real is None or real.get("width") in ("0", "1"):
        return
    for neighbour in (fallback.getprevious(), fallback.getnext()):
        if (
            neighbour is not None
            and (image := _lone_image(neighbour)) is not None
            and _stands_in(image, real)
        ):
            drop(neighbour)
            return


def _lone_image(element: HtmlElement) -> HtmlElement | None:
    while len(element) == 1 and element.tag != "noscript" and not (element.text or "").strip():
        element = element[0]
    if element.tag == "picture":
        return element.find(".//img")
    return element if element.tag == "img" else None


def _stands_in(image: HtmlElement, real: HtmlElement) -> bool:
    source = image.get("src", "")
    name = real.get("src", "").partition("?")[0].rpartition("/")[2]
    return bool(_PLACEHOLDER.search(source) or (name and any(name in value for value in image.values())))


def _find_address(image: HtmlElement) -> None:
    """Each lazy loader has its own name for the attribute."""
    for name, value in image.items():
        if name.startswith("data-") and len(value) < 2_000 and _IMAGE_ADDRESS.fullmatch(value):
            image.set("data-src", value)
            return
