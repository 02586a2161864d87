"""Newsletters, and the ways to hand them to a server."""

import io
import random
import smtplib
from email import policy
from email.message import EmailMessage

from msgspec import structs
from PIL import Image

from leafpost.features.newsletters.addresses import Recipient
from leafpost.formats.mail.model import Unsubscribe
from leafpost.formats.mail.read import read_mail

DOMAIN = "news.example.org"
WEEKLY = "The Weekly <weekly@example.com>"


def letter(subject="Issue 1", html=None, sender=WEEKLY, image=None, attached=None, **headers):
    """A message as it goes on the wire. Its HTML can show `image` as `cid:picture`."""
    message = EmailMessage(policy.SMTP.clone(max_line_length=998))
    usual = {"From": sender, "Subject": subject, "Date": "Fri, 01 Mar 2024 09:00:00 +0000"}
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(html or f"<p>All about {subject}.</p>", "html")
    if image:
        message.add_related(image, "image", "png", cid="<picture>")
    for name, data in (attached or {}).items():
        message.add_attachment(data, "application", "x-anything", filename=name)
    return message.as_bytes()


def picture():
    data = io.BytesIO()
    Image.frombytes("L", (64, 64), random.randbytes(64 * 64)).save(data, "png")
    return data.getvalue()


def illustrated(image, subject="Pictured", **more):
    return letter(subject, '<p>Look:</p><img src="cid:picture" alt="Chart" width="400">', image=image, **more)


def new_address(client, name="Newsletters"):
    return client.data("/api/newsletters/addresses", "POST", {"name": name})


def smtp(port, protocol=smtplib.SMTP):
    session = protocol("127.0.0.1", port, local_hostname="sender.example.com")
    session.ehlo()
    return session


def send(port, to, raw):
    """The code of the first refusal, or 250."""
    with smtp(port) as session:
        session.mail("bounces@example.com")
        code = session.rcpt(to)[0]
        return session.data(raw)[0] if code == 250 else code


def receive(server, client, raw, **changes):
    """Stores a message as a mailbox's poll would."""
    mail = structs.replace(read_mail(raw), **changes)
    server.run(server.features.mail_intake.store(Recipient(client.user["id"]), mail))


def senders(client):
    return client.data("/api/newsletters/senders")


def one_click_sender(server, client, url):
    """Its address need not be an https one."""
    receive(server, client, letter(), unsubscribe=Unsubscribe(url, True, None))
    return senders(client)[0]
