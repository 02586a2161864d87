"""Messages for the tests of `read_mail`."""

import base64
import hashlib
import io
import re

from PIL import Image

from leafpost.formats.bodies import unpack_body
from leafpost.formats.mail.read import read_mail

HEAD = "From: Ada <ada@example.org>\nSubject: Issue 1\nDate: Fri, 01 Mar 2024 10:00:00 +0100\n"


def png(side):
    file = io.BytesIO()
    Image.new("RGB", (side, side)).save(file, "PNG")
    return file.getvalue()


PICTURE = png(8)
PICTURE_URL = f"https://inline.invalid/{hashlib.sha256(PICTURE).hexdigest()}"


def part(media_type, body, *fields):
    """Bytes go as base64."""
    if isinstance(body, bytes):
        body, fields = base64.encodebytes(body).decode(), (*fields, "Content-Transfer-Encoding: base64")
    return "\n".join([f"Content-Type: {media_type}", *fields, "", body])


def multipart(kind, *parts):
    sections = "".join(f"--{kind}\n{each}\n" for each in parts)
    return part(f'multipart/{kind}; boundary="{kind}"', f"{sections}--{kind}--\n")


def read(message):
    return read_mail(message if isinstance(message, bytes) else message.encode(errors="surrogateescape"))


def shown(message):
    """The stored HTML, without what the sanitiser adds to every link, and without attachments' addresses."""
    html = unpack_body(read(message).article.body).replace(' rel="noopener noreferrer"', "")
    return re.sub(r'<a href="https://inline\.invalid/[^"]*">([^<]*)</a>', r"\1", html)
