"""From a delivered message to an article. This is what the process pool runs."""

import hashlib

from msgspec import structs

from leafpost.formats.articles import key_of, prepare_article
from leafpost.formats.feeds.model import Item
from leafpost.formats.html.stored import image_addresses, text_of
from leafpost.formats.mail import fields
from leafpost.formats.mail.model import Mail
from leafpost.formats.mail.parts import Part, parse_message


def read_mail(raw: bytes) -> Mail:
    """Any bytes give an article."""
    # Imported here, so that the server can name this function without loading the parsers.
    from leafpost.formats.feeds import values
    from leafpost.formats.html.sanitize import sanitize
    from leafpost.formats.mail.body import body_of, leaves
    from leafpost.formats.mail.pictures import Pictures

    message = parse_message(raw)
    parts = list(leaves(message))
    address, name = fields.sender(message)
    fingerprint = _fingerprint(message, parts)
    pictures = Pictures(parts)
    body, attachments = body_of(message, pictures)
    html = sanitize(body, None)
    subject = values.title(fields.words(message.field("subject")))
    item = Item(
        guid=fingerprint.hex(),
        title=subject or ("" if text_of(html) else name or address or "✉"),
        author=name or address or None,
        published_at=fields.sent_at(message),
        language=values.language(message.field("content-language").partition(",")[0]),
    )
    article = prepare_article(item, html, "", has_usable_guid=True)
    # The title would stand in for the missing address, and make twins of all "Confirm your subscription".
    article.keys = structs.replace(article.keys, url=key_of(fingerprint))
    return Mail(
        address,
        name,
        fields.identifier(message.field("list-id").lower()),
        fingerprint,
        article,
        pictures.among(image_addresses(html)) + attachments,
        fields.unsubscribe(message),
    )


def _fingerprint(message: Part, parts: list[Part]) -> bytes:
    """Of what the sender wrote, decoded, since servers on the way change encodings and line ends.

    They also add a missing Message-ID, so that counts only where there is no date to tell two issues apart.
    """
    moment = fields.sent_at(message) or fields.identifier(message.field("message-id"))
    head = (fields.sender(message)[0], fields.words(message.field("subject")), moment)
    digest = hashlib.sha256(repr(head).encode())
    for part in parts:
        is_lines = part.media_type.startswith(("text/", "message/"))
        data = part.data.translate(None, b"\r\n").strip() if is_lines else part.data
        digest.update(hashlib.sha256(data).digest())
    return digest.digest()
