"""Webhooks, signed by the Standard Webhooks scheme."""

import hmac
import secrets
from base64 import b64decode, b64encode

import msgspec

from leafpost.domain.clock import moment
from leafpost.features.notifications.values import Audience, Notice, Post, Target
from leafpost.features.notifications.wording import path_of

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def post(to: Target, notice: Notice, audience: Audience, now: int) -> Post:
    articles = [
        msgspec.structs.asdict(article) | {"reader_url": audience.origin + path_of(article)}
        for article in notice.articles
    ]
    body = msgspec.json.encode(
        {
            "type": "articles.arrived" if articles else "test",
            "timestamp": moment(notice.created_at),
            "data": {"count": notice.count, "articles": articles},
        }
    )
    key = b64decode(to.secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{notice.key}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": notice.key,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    return Post(to.url, body, headers)
