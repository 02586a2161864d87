"""What kind of image some bytes are, whatever their sender claims."""

import re

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    # The brand is the major one, or one of the compatible ones that follow it.
    "image/avif": rb".{4}ftyp(?:.{4}){0,8}?avi[fs]",
    "image/x-icon": rb"\x00\x00\x01\x00[^\x00]\x00",
    # "BM" alone also starts sentences, so the size of the second header is checked too.
    "image/bmp": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
    "image/svg+xml": (
        rb"(?:\xef\xbb\xbf)?(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE\s+svg[^>\[]*(?:\[.*?\]\s*)?>)*+<svg[\s>/]"
    ),
}
_HEAD_BYTES = 4096


def image_type(data: bytes) -> str | None:
    """The media type of an image that browsers show. SVG can hold scripts: callers must treat it apart."""
    head = data[:_HEAD_BYTES]
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)
