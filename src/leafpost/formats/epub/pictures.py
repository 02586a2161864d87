"""Images as e-readers show them. Sites send WebP and AVIF, which many cannot."""

import base64
import re
import warnings
from io import BytesIO

from leafpost.formats.html.tags import unescape

_SOURCE = re.compile(r'<img src="([^"]*)"')
_LONGEST_SIDE = 2_000
_MOST_PIXELS = 40_000_000
_READ = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "ICO")
_KEPT = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif"}


def picture_addresses(html: str) -> list[str]:
    """Of sanitised HTML: each image's one main address, once, in order."""
    return list(dict.fromkeys(map(unescape, _SOURCE.findall(html))))


def inline_image(address: str) -> bytes:
    """The bytes of a `data:` address that the sanitiser let through."""
    try:
        return base64.b64decode(address.partition(",")[2] + "==")
    except ValueError:
        return b""


def fit_for_a_book(data: bytes) -> tuple[str, bytes] | None:
    """The type and the bytes. None for SVG, and for an image that is broken or huge."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_READ) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            image.load()
            if image.format in _KEPT and max(image.size) <= _LONGEST_SIDE:
                return _KEPT[image.format], data
            is_drawing = image.has_transparency_data or image.mode in ("1", "P")
            upright = ImageOps.exif_transpose(image).convert("RGBA" if is_drawing else "RGB")
            upright.thumbnail((_LONGEST_SIDE, 4 * _LONGEST_SIDE))
            kind, converted = "PNG" if is_drawing else "JPEG", BytesIO()
            upright.save(converted, kind, quality=85)
            return _KEPT[kind], converted.getvalue()
    except (OSError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError):
        return None
