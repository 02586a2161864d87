"""The visitor's side: what a published label shows. A page costs the same however large the label is."""

from typing import NamedTuple
from uuid import UUID, uuid5

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, func, select, tuple_

from leafpost.domain.errors import NotFoundError
from leafpost.features.accounts.tokens import hashed
from leafpost.features.library.privacy import privacy_of
from leafpost.features.modules.modules import modules_of
from leafpost.formats.text import one_line
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Connection, Database, Row, among
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.accounts import users
from leafpost.schema.highlights import highlights
from leafpost.schema.library import articles, labels, link_labels, links
from leafpost.schema.sharing import shares

_ON_A_PAGE = 50
# A page looks no further than this for articles that are not withheld.
_EXAMINED = 500
_HIGHLIGHTS_EACH = 20
_PASSAGE_CHARACTERS = 1_000
_VISITS = Rate(burst=60, per_second=2)

_SHARE = (
    select(shares, *labels.c["user_id", "name", "description", "color"])
    .select_from(shares.join(labels).join(users))
    .where(shares.c.token_hash == bindparam("token_hash"), ~shares.c.is_paused, ~users.c.is_banned)
)
_PLACE = link_labels.c["labelled_at", "link_id"]
_PLACES = (
    select(*_PLACE)
    .where(
        link_labels.c.label_id == bindparam("label_id"),
        tuple_(*_PLACE) < tuple_(bindparam("at", type_=BigInteger), bindparam("link", type_=BigInteger)),
    )
    .order_by(*(column.desc() for column in _PLACE))
    .limit(_EXAMINED + 1)
)
_ARTICLES = (
    select(links.c.id, links.c.highlight_count, *articles.c["title", "url", "author", "summary", "language"])
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"))
)
_HIGHLIGHTS = (
    select(
        *(
            func.substr(text, 1, 2 * _PASSAGE_CHARACTERS).label(text.name)
            for text in highlights.c["quote", "note"]
        ),
        *highlights.c["created_at", "updated_at"],
    )
    .where(highlights.c.link_id == bindparam("link_id"))
    .order_by(highlights.c.id)
    .limit(_HIGHLIGHTS_EACH)
)


class Place(NamedTuple):
    """Where an article stands in its label: the latest to be labelled comes first."""

    labelled_at: int
    link_id: int


START = Place(2**62, 0)


class Passage(Struct):
    quote: str
    note: str
    written_at: int


class SharedArticle(Struct):
    id: UUID
    title: str
    url: str | None
    site: str
    author: str | None
    language: str | None
    excerpt: str
    passages: list[Passage]
    shared_at: int

    @property
    def updated_at(self) -> int:
        return max([self.shared_at, *(passage.written_at for passage in self.passages)])


class SharedLabel(Struct):
    id: UUID
    name: str
    description: str
    color: str
    language: str
    """The owner's, or `auto`."""
    created_at: int
    articles: list[SharedArticle]
    older: Place | None


class NothingSharedError(NotFoundError):
    message = "Nothing is shared at this address."


class PublicShares:
    def __init__(self, db: Database, limiter: RateLimiter) -> None:
        self._db = db
        self._limiter = limiter

    async def visit(self, token: str, network: str, before: Place = START) -> SharedLabel:
        await self._limiter.take("shares", network, _VISITS)
        return await self._db.scan(_load, token, before)


def _load(connection: Connection, token: str, before: Place) -> SharedLabel:
    share = connection.first(_SHARE, token_hash=hashed(token))
    if share is None:
        raise NothingSharedError
    places = [
        Place(*row)
        for row in connection.all(
            _PLACES, label_id=share.label_id, at=before.labelled_at, link=before.link_id
        )
    ]
    ids = [place.link_id for place in places]
    # Read before the reasons: private text that arrives in between is then never taken for public.
    rows = {row.id: row for row in connection.all(_ARTICLES, ids=ids)}
    reasons = privacy_of(connection, ids)
    shown = rows.keys() & {key for key, reason in reasons.items() if reason in (None, "own_copy")}
    allowed = [place for place in places[:_EXAMINED] if place.link_id in shown]
    older = places[_EXAMINED - 1] if len(places) > _EXAMINED else None
    return SharedLabel(
        UUID(share.public_id),
        share.name,
        share.description,
        share.color,
        modules_of(connection, share.user_id)["appearance"].config["language"],
        share.created_at,
        [
            _article(connection, share, place, rows[place.link_id], has_text=not reasons[place.link_id])
            for place in allowed[:_ON_A_PAGE]
        ],
        allowed[_ON_A_PAGE - 1] if len(allowed) > _ON_A_PAGE else older,
    )


def _article(connection: Connection, share: Row, place: Place, row: Row, *, has_text: bool) -> SharedArticle:
    has_passages = has_text and row.highlight_count and (share.shows_highlights or share.shows_notes)
    return SharedArticle(
        uuid5(UUID(share.public_id), str(row.id)),
        row.title,
        row.url,
        origin_of(row.url or "").partition("://")[2].removeprefix("www."),
        row.author if has_text else None,
        row.language,
        row.summary if has_text else "",
        _passages(connection, share, row.id) if has_passages else [],
        place.labelled_at,
    )


def _passages(connection: Connection, share: Row, link_id: int) -> list[Passage]:
    passages = []
    for row in connection.all(_HIGHLIGHTS, link_id=link_id):
        quote = one_line(row.quote, _PASSAGE_CHARACTERS) if share.shows_highlights else ""
        note = one_line(row.note, _PASSAGE_CHARACTERS) if share.shows_notes else ""
        if quote or note:
            passages.append(Passage(quote, note, row.updated_at if note else row.created_at))
    return passages
