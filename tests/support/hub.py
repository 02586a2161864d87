"""A WebSub hub on loopback."""

import hmac
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from tests.support.client import Client
from tests.support.site import Reply, Site, rss


@dataclass
class Asked:
    mode: str
    topic: str
    callback: str
    secret: str | None


class Hub(Site):
    """It reaches every callback at `server_origin`, as the proxy in front of a server would."""

    def __init__(self, server_origin):
        super().__init__()
        self.address = self.url("/hub")
        self.asked = []
        self.subscribed = {}
        self.verifies = True
        self.lease_seconds = 10 * 86_400
        self._client = Client(server_origin)
        self["/hub"] = self.take_request

    def take_request(self, seen):
        """It verifies before it answers, which a subscriber must be ready for."""
        if (seen.method, seen.headers.get("content-type")) != ("POST", "application/x-www-form-urlencoded"):
            return Reply(status=400)
        form = dict(parse_qsl(seen.body.decode()))
        asked = Asked(form["hub.mode"], form["hub.topic"], form["hub.callback"], form.get("hub.secret"))
        self.asked.append(asked)
        if self.verifies:
            self.verify(asked)
        return Reply(status=202)

    def feed(self, topic, *items):
        """A document that names this hub."""
        links = "".join(
            f'<link xmlns="http://www.w3.org/2005/Atom" rel="{relation}" href="{url}"/>'
            for relation, url in (("hub", self.address), ("self", topic))
        )
        return rss(*items, extra=links)

    def verify(self, asked, **changed):
        challenge = secrets.token_urlsafe()
        fields = {"mode": asked.mode, "topic": asked.topic, "lease_seconds": self.lease_seconds}
        answer = self.call(asked, **fields | {"challenge": challenge} | changed)
        if answer.is_success and answer.text == challenge:
            self.subscribed.pop(asked.callback, None)
            if asked.mode == "subscribe":
                self.subscribed[asked.callback] = asked
        return answer

    def call(self, asked, **fields):
        query = {f"hub.{name}": value for name, value in fields.items()}
        return self._client.get(urlsplit(asked.callback).path, params=query)

    def push(self, document, to=None, signature=None, algorithm="sha256"):
        """To the latest to have subscribed, unless another is named. Returns the answer's status."""
        to = to or list(self.subscribed.values())[-1]
        body = document.encode()
        if signature is None:
            signature = f"{algorithm}={hmac.digest(to.secret.encode(), body, algorithm).hex()}"
        headers = {"Content-Type": "application/rss+xml"} | (
            {"X-Hub-Signature": signature} if signature else {}
        )
        return self._client.post(urlsplit(to.callback).path, content=body, headers=headers).status_code

    def close(self):
        super().close()
        self._client.close()
