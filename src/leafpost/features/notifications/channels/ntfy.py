"""ntfy, by its JSON form: publishers' text goes in no header, and any script may be used."""

import re
from urllib.parse import urlsplit

import msgspec

from leafpost.domain.errors import InvalidFieldError
from leafpost.features.notifications.values import Audience, Notice, Post, Target
from leafpost.features.notifications.wording import card_of

_TOPIC = re.compile(r"[-_A-Za-z0-9]{1,64}")
_TOKEN = re.compile(r"[!-~]{0,256}")


class TopicError(InvalidFieldError):
    code = "NTFY_TOPIC_INVALID"


class TokenError(InvalidFieldError):
    code = "NTFY_TOKEN_INVALID"


def target(url: str, typed_token: str) -> Target:
    if not _TOPIC.fullmatch(_server_and_topic(url)[1]):
        raise TopicError(
            "url",
            "The address must end with the topic, as in https://ntfy.sh/my-topic. "
            "A topic has up to 64 letters, digits, hyphens and underscores.",
        )
    token = typed_token.strip().removeprefix("Bearer ")
    if not _TOKEN.fullmatch(token):
        raise TokenError("token", "An access token is one word that starts with tk_.")
    return Target(url, token)


def post(to: Target, notice: Notice, audience: Audience) -> Post:
    server, topic = _server_and_topic(to.url)
    card = card_of(notice, audience.language)
    message = {
        "topic": topic,
        "title": card.title,
        "message": card.body,
        "click": audience.origin + card.path,
    }
    token = {"Authorization": f"Bearer {to.secret}"} if to.secret else {}
    return Post(server, msgspec.json.encode(message), {"Content-Type": "application/json", **token})


def _server_and_topic(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    root, _, topic = parts.path.rstrip("/").rpartition("/")
    return parts._replace(path=f"{root}/").geturl(), topic
