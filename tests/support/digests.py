"""A server that can send digests, and whose clock and rounds a test turns by hand."""

import re
from datetime import datetime
from itertools import count

from leafpost.domain.clock import MINUTE
from tests.support.client import eventually
from tests.support.forms import account
from tests.support.servers import Server

BASE_URL = "http://leafpost.test"
_addresses = (f"reader{number}@example.org" for number in count(1))


def smtp_config(folder, smtp):
    path = folder / "smtp.toml"
    path.write_text("[smtp]\n" + "".join(f"{key} = {value!r}\n" for key, value in account(smtp.port).items()))
    return {"LEAFPOST_CONFIG": str(path)}


def link_in(mail, action):
    """From the path on."""
    return re.search(rf"/digests/{action}\?\S+", mail.text)[0]


def titles_in(mail):
    return re.findall(r"^\* (.*)", mail.text, re.MULTILINE)


class DigestServer(Server):
    def __init__(self, folder, smtp, **settings):
        self.smtp = smtp
        defaults = {"BASE_URL": BASE_URL, "SESSION_TTL": "87600h"}
        super().__init__(folder / "data", **smtp_config(folder, smtp) | defaults | settings)
        self.features.bus.subscribe(self.features.digest_scheduling.hear)

    def reader(self, frequency="daily", *, is_admin=True, email=None, **settings):
        """An administrator, unless told otherwise, since their address needs no confirming."""
        client = self.sign_in(self.add_user(is_admin=is_admin))
        client.email = email or next(_addresses)
        client.data("/api/digest", "PATCH", settings)
        set_frequency(client, frequency)
        return client

    def skip_to(self, moment):
        self.skip(int(datetime.fromisoformat(moment).timestamp()) - self.now())

    def come_due(self, client):
        self.skip_to(client.data("/api/digest")["next_at"])
        self.skip(MINUTE)

    def queue(self):
        self.run(self.features.digest_scheduling.queue_due())

    def deliver(self, client):
        """One round of the worker. Returns the mail that it brought this reader."""
        before = len(self.smtp.messages)
        self.queue()
        self.run(self.features.outbox.hurry())
        earlier_error = (delivery_of(client) or {}).get("error")

        def is_done():
            self.run(self.features.outbox.deliver_due())
            last = delivery_of(client)
            return not last or last["status"] != "waiting" or last["error"] != earlier_error

        eventually(is_done)
        return [mail for mail in self.smtp.messages[before:] if mail.rcpt_tos == [client.email]]

    def next_digest(self, client):
        self.come_due(client)
        return self.deliver(client)


def set_frequency(client, frequency):
    body = {"email": client.email, "recommendation_email_frequency": frequency}
    client.data("/api/settings/profile", "PATCH", body)


def delivery_of(client):
    return client.data("/api/digest")["last_delivery"]
