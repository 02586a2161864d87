"""A notice as a phone shows it. At four bytes a character, the longest stays under 3,500 bytes."""

from msgspec import Struct

from leafpost.features.notifications.values import Language, Notice, NoticedArticle
from leafpost.formats.text import one_line, without_controls

_LINES = 5
_TITLE_CHARACTERS = 100
_NAME_CHARACTERS = 40


class Card(Struct, frozen=True):
    title: str
    body: str
    path: str
    """What a click opens in the web app."""


class _Phrases(Struct, frozen=True):
    test: str
    test_body: str
    untitled: str
    saved: str
    rule: str
    several: str
    several_in: str
    line: str
    more: str


_PHRASES: dict[Language, _Phrases] = {
    "en": _Phrases(
        test="A test from Leafpost",
        test_body="Notifications reach you here.",
        untitled="Untitled",
        saved="Saved page",
        rule="Rule “{}”",
        several="{} new articles",
        several_in="{} new articles in {}",
        line="{}: {}",
        more="and {} more",
    ),
    "fr": _Phrases(
        test="Un essai de Leafpost",
        test_body="Les notifications vous parviennent ici.",
        untitled="Sans titre",
        saved="Page enregistrée",
        rule="Règle «\xa0{}\xa0»",
        several="{} nouveaux articles",
        several_in="{} nouveaux articles dans {}",
        line="{}\xa0: {}",
        more="et {} de plus",
    ),
}


def card_of(notice: Notice, language: Language) -> Card:
    phrases = _PHRASES[language]
    if not notice.articles:
        return Card(phrases.test, phrases.test_body, "/settings/notifications")
    if notice.count == 1:
        article = notice.articles[0]
        why = f" · {phrases.rule.format(_name(article.rule))}" if article.rule else ""
        return Card(_title(article, phrases), _source(article, phrases) + why, path_of(article))

    feed, shown = notice.only_feed, notice.articles[:_LINES]
    lines = [
        _title(each, phrases) if feed else phrases.line.format(_source(each, phrases), _title(each, phrases))
        for each in shown
    ]
    if notice.count > len(shown):
        lines.append(phrases.more.format(notice.count - len(shown)))
    if feed:
        return Card(
            phrases.several_in.format(notice.count, _name(feed.name)), "\n".join(lines), f"/feed/{feed.id}"
        )
    return Card(phrases.several.format(notice.count), "\n".join(lines), "/unread")


def path_of(article: NoticedArticle) -> str:
    return f"/feed/{article.feed.id}/{article.id}" if article.feed else f"/all/{article.id}"


def _title(article: NoticedArticle, phrases: _Phrases) -> str:
    return one_line(without_controls(article.title or article.summary), _TITLE_CHARACTERS) or phrases.untitled


def _source(article: NoticedArticle, phrases: _Phrases) -> str:
    return _name(article.feed.name) if article.feed else phrases.saved


def _name(name: str) -> str:
    return one_line(without_controls(name), _NAME_CHARACTERS)
