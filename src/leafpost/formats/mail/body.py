"""Which of a message's parts are shown, and as what."""

import re
from collections.abc import Iterator
from html import escape

from leafpost.domain.limits import KIB, MIB
from leafpost.formats.feeds.markup import html_to_text
from leafpost.formats.mail import fields
from leafpost.formats.mail.layout import flatten
from leafpost.formats.mail.parts import Part
from leafpost.formats.mail.pictures import Pictures
from leafpost.formats.mail.plain import plain_to_html
from leafpost.formats.pages.model import UnreadablePageError

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/enriched", "message/delivery-status")
_SIGNATURE_TYPE = re.compile(r"application/(?:x-)?(?:pgp|pkcs7)-signature")
_HTML_DOCUMENT = re.compile(r"\s*+<(?:!doctype html|html[\s>]|body[\s>])", re.IGNORECASE)


def leaves(part: Part) -> Iterator[Part]:
    if not part.children:
        yield part
    for child in part.children:
        yield from leaves(child)


def body_of(message: Part, pictures: Pictures) -> str:
    """Not yet sanitised. Attachments are named at the end, in words that need no translating."""
    attachments: list[Part] = []
    html = _shown(message, pictures, attachments)
    names = "<br>".join(
        f"📎 {escape(fields.file_name(part) or part.media_type)} ({_size(len(part.data))})"
        for part in attachments
    )
    return f"{html}{'<hr>' if html else ''}<p>{names}</p>" if names else html


def _shown(part: Part, pictures: Pictures, attachments: list[Part]) -> str:
    if part.media_type == "multipart/alternative":
        return _best_alternative(part, pictures, attachments)
    if part.children:
        # In multipart/related, the text may follow the images that it uses, and must be read before them.
        is_related = part.media_type == "multipart/related"
        children = sorted(part.children, key=lambda child: is_related and not _has_text(child))
        html = "".join(_shown(child, pictures, attachments) for child in children)
        return html if part.media_type.startswith("multipart/") else _forwarded(children[0]) + html
    if _is_text(part):
        return _text(part, pictures)
    if image := pictures.carry(part.data):
        tag = f'<p><img src="{image.url}" alt="{escape(fields.file_name(part))}"></p>'
        return tag if pictures.is_first_showing(image) else ""
    if not _SIGNATURE_TYPE.fullmatch(part.media_type):
        attachments.append(part)
    return ""


def _best_alternative(part: Part, pictures: Pictures, attachments: list[Part]) -> str:
    """HTML before text, and the later before the earlier, unless it shows nothing."""

    def rank(child: Part) -> tuple[bool, bool]:
        return not any(leaf.media_type in _HTML_TYPES for leaf in leaves(child)), not _has_text(child)

    html = ""
    for child in sorted(reversed(part.children), key=rank):
        # Some mailers put their attachments among the alternatives.
        if not html or (not _has_text(child) and fields.file_name(child)):
            html += _shown(child, pictures, attachments)
    return html


def _forwarded(message: Part) -> str:
    address, name = fields.sender(message)
    subject = fields.words(message.field("subject"))
    return f"<hr><p><strong>{escape(subject)}</strong><br>{escape(name)} {escape(address)}</p>"


def _text(part: Part, pictures: Pictures) -> str:
    text = part.text()
    if part.media_type in _HTML_TYPES or _HTML_DOCUMENT.match(text):
        try:
            return flatten(text, pictures)
        except UnreadablePageError:
            text = html_to_text(text)
    return plain_to_html(
        text,
        is_flowed=part.parameter("format").lower() == "flowed",
        deletes_space=part.parameter("delsp").lower() == "yes",
    )


def _is_text(part: Part) -> bool:
    is_attached = part.field("content-disposition").lower().startswith("attachment")
    return part.media_type in _HTML_TYPES + _TEXT_TYPES and not is_attached


def _has_text(part: Part) -> bool:
    return any(map(_is_text, leaves(part)))


def _size(size: int) -> str:
    return f"{size / MIB:.1f} MiB" if size >= MIB else f"{max(1, round(size / KIB))} KiB"
