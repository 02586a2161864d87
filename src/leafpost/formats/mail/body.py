"""Which of a message's parts are shown, and as what."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape

from leafpost.domain.limits import KIB, MIB
from leafpost.formats.feeds.markup import html_to_text
from leafpost.formats.mail import fields
from leafpost.formats.mail.layout import flatten
from leafpost.formats.mail.parts import Part
from leafpost.formats.mail.pictures import Pictures
from leafpost.formats.mail.plain import plain_to_html
from leafpost.formats.pages.model import UnreadablePageError

# In all of a message's parts. Past the first, HTML is reduced to its text; past the second, text is as typed.
_MOST_TAGS_AND_LINES = 600_000
_LONGEST_LAID_OUT = 1_000_000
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
    body = _Body(pictures)
    html = body.shown(message)
    names = "<br>".join(
        f"📎 {escape(fields.file_name(part) or part.media_type)} ({_size(len(part.data))})"
        for part in body.attachments
    )
    return f"{html}{'<hr>' if html else ''}<p>{names}</p>" if names else html


class _Body:
    def __init__(self, pictures: Pictures) -> None:
        self.attachments: list[Part] = []
        self._pictures = pictures
        self._markup_left = _MOST_TAGS_AND_LINES
        self._text_left = _LONGEST_LAID_OUT

    def shown(self, part: Part) -> str:
        if part.media_type == "multipart/alternative":
            return self._best_alternative(part)
        if part.children:
            # In multipart/related, the text may follow the images that it uses, and must be read first.
            is_related = part.media_type == "multipart/related"
            children = sorted(part.children, key=lambda child: is_related and not _has_text(child))
            html = "".join(map(self.shown, children))
            return html if part.media_type.startswith("multipart/") else _forwarded(children[0]) + html
        if _is_text(part):
            return self._text(part)
        if image := self._pictures.carry(part.data):
            tag = f'<p><img src="{image.url}" alt="{escape(fields.file_name(part))}"></p>'
            return tag if self._pictures.needs_a_place(image) else ""
        if not _SIGNATURE_TYPE.fullmatch(part.media_type):
            self.attachments.append(part)
        return ""

    def _best_alternative(self, part: Part) -> str:
        """HTML before text, and the later before the earlier, unless it shows nothing."""
        html = ""
        for child in reversed(sorted(part.children, key=_richness)):  # noqa: C413
            # Some mailers put their attachments among the alternatives.
            if not html or (not _has_text(child) and fields.file_name(child)):
                html += self.shown(child)
        return html

    def _text(self, part: Part) -> str:
        text = part.text()
        if part.media_type in _HTML_TYPES or _HTML_DOCUMENT.match(text):
            self._markup_left -= text.count("<") + text.count("\n")
            if self._markup_left >= 0:
                self._pictures.note_references(text)
                with suppress(UnreadablePageError):
                    return flatten(text, self._pictures)
            text = html_to_text(text)
        room, self._text_left = self._text_left, max(self._text_left - len(text), 0)
        wrapping, delsp = (part.parameter(name).lower() for name in ("format", "delsp"))
        return plain_to_html(text, room, is_flowed=wrapping == "flowed", deletes_space=delsp == "yes")


def _richness(part: Part) -> tuple[bool, bool]:
    return any(leaf.media_type in _HTML_TYPES for leaf in leaves(part)), _has_text(part)


def _forwarded(message: Part) -> str:
    address, name = fields.sender(message)
    subject = fields.words(message.field("subject"))
    return f"<hr><p><strong>{escape(subject)}</strong><br>{escape(name)} {escape(address)}</p>"


def _is_text(part: Part) -> bool:
    is_attached = part.field("content-disposition").lower().startswith("attachment")
    return part.media_type in _HTML_TYPES + _TEXT_TYPES and not is_attached


def _has_text(part: Part) -> bool:
    return any(map(_is_text, leaves(part)))


def _size(size: int) -> str:
    return f"{size / MIB:.1f} MiB" if size >= MIB else f"{max(1, round(size / KIB))} KiB"
