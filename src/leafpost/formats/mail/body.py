"""Which of a message's parts are shown, and as what."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape

from leafpost.domain.limits import KIB, MIB
from leafpost.formats.feeds.markup import html_to_text
from leafpost.formats.mail import fields
from leafpost.formats.mail.addresses import attachment_address
from leafpost.formats.mail.layout import flatten
from leafpost.formats.mail.model import MailFile, download_type
from leafpost.formats.mail.parts import Part
from leafpost.formats.mail.pictures import Pictures
from leafpost.formats.mail.plain import plain_to_html
from leafpost.formats.pages.model import UnreadablePageError

# In all of a message's parts. HTML with more tags is reduced to its text, and longer text is cut.
_MOST_TAGS = 100_000
_MOST_SHOWN_BYTES = MIB
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/enriched", "message/delivery-status")
_SUFFIXES = {"text/html": ".html", "text/plain": ".txt", "text/calendar": ".ics", "application/pdf": ".pdf"}
_SIGNATURE_TYPE = re.compile(r"application/(?:x-)?(?:pgp|pkcs7)-signature")
_EMBEDDED_FILE = re.compile(rb";base64,(?:[\w+/=]{60,}+\s{0,2}+)++")
_HTML_DOCUMENT = re.compile(r"\s*+<(?:!doctype html|html[\s>]|body[\s>])", re.IGNORECASE)


def leaves(part: Part) -> Iterator[Part]:
    if not part.children:
        yield part
    for child in part.children:
        yield from leaves(child)


def body_of(message: Part, pictures: Pictures) -> tuple[str, list[MailFile]]:
    """HTML that is not yet sanitised, and the attachments. Those are linked to at its end."""
    body = _Body(pictures)
    html = body.shown(message)
    links, files = [], {}
    for part in body.attachments:
        name = fields.file_name(part) or f"attachment{_SUFFIXES.get(part.media_type, '')}"
        url = attachment_address(part.data, name)
        files[url] = MailFile(url, download_type(part.data), part.data)
        links.append(f'📎 <a href="{url}">{escape(name)}</a> ({_size(len(part.data))})')
    if links:
        html += f"{'<hr>' if html else ''}<p>{'<br>'.join(links)}</p>"
    return html, list(files.values())


class _Body:
    def __init__(self, pictures: Pictures) -> None:
        self.attachments: list[Part] = []
        self._pictures = pictures
        self._tags_left = _MOST_TAGS
        self._bytes_left = _MOST_SHOWN_BYTES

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
        """A part that cannot be shown as it was written is also attached."""
        embedded = sum(file.end() - file.start() for file in _EMBEDDED_FILE.finditer(part.data))
        room, size = self._bytes_left, len(part.data) - embedded
        self._bytes_left = max(room - size, 0)
        text = part.text(room if size > room else len(part.data))
        is_html = part.media_type in _HTML_TYPES or _HTML_DOCUMENT.match(text)
        if is_html and size <= room and (tags := text.count("<")) <= self._tags_left:
            self._tags_left -= tags
            self._pictures.note_references(text)
            with suppress(UnreadablePageError):
                return flatten(text, self._pictures)
        shown = (html_to_text(text) if is_html else text)[:room]
        if size > room or len(text) > room or (is_html and shown.strip()):
            self.attachments.append(part)
        wrapping, delsp = (part.parameter(name).lower() for name in ("format", "delsp"))
        return plain_to_html(shown, is_flowed=wrapping == "flowed", deletes_space=delsp == "yes")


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
