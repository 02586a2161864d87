"""A letter's subject, text and HTML. It loads no picture, so opening it tells nobody anything."""

from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from leafpost.features.digests.choosing import Contents
from leafpost.features.digests.consent import Consent
from leafpost.features.digests.recipients import Recipient
from leafpost.features.digests.wording import WORDING, Wording
from leafpost.features.library.values import Article
from leafpost.formats.html.stored import excerpt
from leafpost.formats.resemblance.scoring import Reason
from leafpost.infra.db import Row
from leafpost.infra.mail.letter import Letter, printable
from leafpost.infra.mail.templates import Templates

_HEADLINE_CHARACTERS, _LINE_CHARACTERS = 80, 200


class Entry(Struct):
    """Every field is one line, so that no publisher can add lines of their own to the plain text."""

    title: str
    url: str
    facts: str
    excerpt: str
    reason: str


class Writer:
    def __init__(self, consent: Consent, base_url: str, is_base_url_set: bool) -> None:
        self._consent = consent
        self._base_url = base_url
        self._is_base_url_set = is_base_url_set
        self._templates = Templates("leafpost.features.digests")

    def confirmation(self, letter: Row, to: Recipient) -> Letter:
        """Any user can have it sent to anyone, so it holds nothing that they typed."""
        words = WORDING[to.language]
        text, html = self._templates.render(
            "confirmation",
            words=words,
            language=to.language,
            title=words.asking_subject,
            site=self._base_url.partition("://")[2],
            url=self._consent.url("confirm", letter.id, to),
        )
        return Letter(
            [to.email or ""], words.asking_subject, text, html, letter.message_key, letter.created_at
        )

    def digest(self, letter: Row, to: Recipient, contents: Contents, articles: list[Article]) -> Letter:
        words = WORDING[to.language]
        entries = {a.id: self._entry(a, contents.suggested.get(a.id), words) for a in articles}
        sections = {
            heading: [entries[key] for key in ids if key in entries]
            for heading, ids in ((words.suggested, contents.suggested), (words.unread, contents.unread))
        }
        subject = title = words.titles["sample" if letter.kind == "sample" else to.frequency]
        if articles:
            headline = excerpt(entries[articles[0].id].title, _HEADLINE_CHARACTERS)
            subject = words.subject.format(title=title, headline=headline)
        unsubscribe_url = self._consent.url("unsubscribe", to.id, to)
        text, html = self._templates.render(
            "digest",
            words=words,
            language=to.language,
            title=title,
            date=words.date(datetime.fromtimestamp(letter.created_at, ZoneInfo(to.settings.time_zone))),
            sections={heading: listed for heading, listed in sections.items() if listed},
            base_url=self._base_url,
            unsubscribe_url=unsubscribe_url,
        )
        key, at = letter.message_key, letter.created_at
        return Letter([to.email or ""], subject, text, html, key, at, unsubscribe_url=unsubscribe_url)

    def _entry(self, article: Article, reason: Reason | None, words: Wording) -> Entry:
        in_reader = f"{self._base_url}/all/{article.id}"
        minutes = words.minutes.format(article.reading_minutes) if article.reading_minutes else ""
        return Entry(
            _line(article.title) or words.untitled,
            in_reader if self._is_base_url_set else printable(article.url or in_reader),
            " · ".join(filter(None, (_line(article.feed.name if article.feed else ""), minutes))),
            "" if article.summary == article.title else _line(article.summary),
            _line(words.reason(reason)) if reason else "",
        )


def _line(text: str) -> str:
    return excerpt(printable(text), _LINE_CHARACTERS)
