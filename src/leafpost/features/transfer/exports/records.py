"""All that a user has, as the ZIP's records. They are in order of name or of arrival."""

import msgspec
from sqlalchemy import bindparam, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.features.library.loading import FEED_NAME, highlights_by_link, label_names
from leafpost.features.library.privacy import privacy_of
from leafpost.features.modules.modules import modules_of
from leafpost.features.newsletters.files import WAITING_FILES
from leafpost.features.notifications.chosen_feeds import chosen_feed_ids
from leafpost.features.sharing.shares import SHARED_LABELS
from leafpost.features.summaries.storing import summaries_of
from leafpost.formats.archive.model import (
    FILES,
    ArchivedArticle,
    ArchivedFolder,
    ArchivedHighlight,
    ArchivedLabel,
    ArchivedModule,
    ArchivedShare,
    ArchivedSubscription,
    ArchivedSummary,
    Profile,
    Text,
    View,
)
from leafpost.formats.bodies import unpack_body
from leafpost.formats.feeds.model import Enclosure
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.accounts import users
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.infra import media
from leafpost.schema.library import VISIBLE, articles, bodies, labels, link_files, links
from leafpost.schema.saving import page_fetches

ARTICLES_AT_ONCE = 50

_PROFILE = select(*users.c["username", "email", "digest_frequency"]).where(users.c.id == bindparam("user_id"))
_FOLDERS = select(categories).where(categories.c.user_id == bindparam("user_id"))
_LABELS = (
    select(labels).where(labels.c.user_id == bindparam("user_id")).order_by(labels.c.position, labels.c.id)
)
_SUBSCRIPTIONS = (
    select(
        *subscriptions.c["id", "icon", "is_active", "full_text", "selector", "removed_at"],
        *feeds.c["url", "owner_id", "is_local"],
        FEED_NAME.label("name"),
        categories.c.name.label("folder"),
    )
    .select_from(subscriptions.join(feeds).outerjoin(categories))
    .where(
        subscriptions.c.user_id == bindparam("user_id"),
        subscriptions.c.removed_at.is_(None) | (subscriptions.c.total > 0),
    )
)
_LINKS = (
    select(links, page_fetches.c.is_asked)
    .outerjoin_from(links, page_fetches)
    # As one true-or-false value, the condition cannot lure the planner away from the order of arrival.
    .where(links.c.user_id == bindparam("user_id"), links.c.id > bindparam("after"), VISIBLE.is_(True))
    .order_by(links.c.id)
    .limit(ARTICLES_AT_ONCE)
)
_ADDRESSES = (
    select(subscriptions.c.id, feeds.c.url)
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.user_id == bindparam("user_id"))
)
_TEXTS = select(articles, bodies.c.packed).join_from(articles, bodies).where(among(articles.c.id, "ids"))
_WAITING = _TEXTS.join(feeds, feeds.c.id == articles.c.feed_id).add_columns(
    feeds.c.url.label("feed"), feeds.c.checked_at
)
_FILES = (
    select(*link_files.c["link_id", "url", "file_hash"], media.c.content_type)
    .join_from(link_files, media)
    .where(among(link_files.c.link_id, "ids"))
)


def profile(connection: Connection, user_id: int) -> Profile:
    return Profile(*connection.all(_PROFILE, user_id=user_id)[0])


def modules(connection: Connection, user_id: int) -> list[ArchivedModule]:
    """The view of a feed, a folder or a label goes with that, since its key holds an id."""
    own = modules_of(connection, user_id)
    views = own["views"].config
    views["views"] = {key: view for key, view in views["views"].items() if ":" not in key}
    return [ArchivedModule(name, own[name].is_enabled, own[name].config) for name in sorted(own)]


def folders(connection: Connection, user_id: int) -> list[ArchivedFolder]:
    views = _views(connection, user_id)
    rows = sorted(connection.all(_FOLDERS, user_id=user_id), key=lambda row: row.name)
    return [ArchivedFolder(row.name, views.get(f"folder:{row.id}", {})) for row in rows]


def own_labels(connection: Connection, user_id: int) -> list[ArchivedLabel]:
    views = _views(connection, user_id)
    shared = {
        row.id: ArchivedShare(bool(row.shows_highlights), bool(row.shows_notes))
        for row in connection.all(SHARED_LABELS, user_id=user_id)
    }
    return [
        ArchivedLabel(
            row.name, row.color, row.description, views.get(f"label:{row.id}", {}), shared.get(row.id)
        )
        for row in connection.all(_LABELS, user_id=user_id)
    ]


def own_subscriptions(connection: Connection, user_id: int) -> list[ArchivedSubscription]:
    """One for each address: a live one stands for a removed one with other credentials."""
    notifying = set(chosen_feed_ids(connection, user_id))
    views = _views(connection, user_id)
    rows = sorted(
        connection.all(_SUBSCRIPTIONS, user_id=user_id), key=lambda row: (row.url, row.removed_at is None)
    )
    return [
        ArchivedSubscription(
            row.url,
            row.name,
            row.folder,
            row.icon,
            is_subscribed=row.removed_at is None,
            is_active=bool(row.is_active),
            full_text=row.full_text,
            selector=row.selector,
            needs_credentials=row.owner_id is not None and not row.is_local,
            notifies=row.id in notifying,
            view=views.get(f"feed:{row.id}", {}),
        )
        for row in {row.url: row for row in rows}.values()
    ]


def feed_addresses(connection: Connection, user_id: int) -> dict[int, str]:
    return dict(connection.all(_ADDRESSES, user_id=user_id))


def articles_after(
    connection: Connection, user_id: int, after: int, addresses: dict[int, str]
) -> dict[int, ArchivedArticle]:
    """The next few, by their ids."""
    rows = connection.all(_LINKS, user_id=user_id, after=after)
    ids = [row.id for row in rows]
    text_ids = list({key for row in rows for key in (row.article_id, row.shown_id)})
    stored = {row.id: row for row in connection.all(_TEXTS, ids=text_ids)}
    names, marked = label_names(connection, ids), highlights_by_link(connection, ids)
    found = {
        row.id: _article(
            row, addresses.get(row.subscription_id), stored[row.article_id], stored[row.shown_id]
        )
        for row in rows
        if row.article_id in stored and row.shown_id in stored
    }
    for link_id, article in found.items():
        article.labels = names[link_id]
        article.highlights = msgspec.convert(marked[link_id], list[ArchivedHighlight], from_attributes=True)
    for link_id, reason in privacy_of(connection, list(found)).items():
        found[link_id].privacy = reason
    for link_id, summary in summaries_of(connection, found).items():
        found[link_id].generated_summary = ArchivedSummary(
            summary.text,
            summary.model,
            summary.source_hash,
            moment(summary.created_at),
            summary.is_partial,
            summary.is_cut_off,
        )
    for row in connection.all(_FILES, ids=list(found)):
        found[row.link_id].files[row.url] = _member(row)
    return found


def unlinked_articles(connection: Connection, ids: list[int]) -> list[ArchivedArticle]:
    """Messages that wait in a paused feed, as the unread articles that they will be."""
    found = {}
    for row in sorted(connection.all(_WAITING, ids=ids), key=lambda row: row.id):
        arrived = moment(min(row.published_at or row.checked_at, row.checked_at))
        found[row.id] = ArchivedArticle(
            feed=row.feed,
            guid=row.guid,
            discovered_at=arrived,
            sort_at=arrived,
            privacy="mail",
            text=_text(row),
        )
    for row in connection.all(WAITING_FILES, ids=list(found)):
        found[row.article_id].files[row.url] = _member(row)
    return list(found.values())


def hash_of(member: str) -> str:
    return member.removeprefix(FILES).partition(".")[0]


def _member(file: Row) -> str:
    suffix = file.content_type.partition("/")[2].removeprefix("x-").partition("+")[0]
    return f"{FILES}{file.file_hash}.{suffix}"


def _views(connection: Connection, user_id: int) -> dict[str, View]:
    return dict(modules_of(connection, user_id)["views"].config["views"])


def _article(link: Row, feed: str | None, origin: Row, shown: Row) -> ArchivedArticle:
    text = _text(shown)
    feed_text = _text(origin) if feed and origin.id != shown.id else None
    return ArchivedArticle(
        feed=feed,
        guid=(origin.guid or origin.url) if feed and origin.guid_key is not None else None,
        discovered_at=moment(link.created_at),
        sort_at=moment(link.sort_at),
        is_read=bool(link.is_read),
        is_favorite=bool(link.is_favorite),
        saved_at=optional_moment(link.saved_at),
        archived_at=optional_moment(link.archived_at),
        position=float(link.position),
        position_anchor=link.position_anchor,
        has_own_title=bool(link.has_own_title),
        awaits_page=bool(link.is_asked),
        text=text,
        feed_text=None if feed_text == text else feed_text,
    )


def _text(row: Row) -> Text:
    return Text(
        row.url,
        # Without a title key, the stored title is only a stand-in.
        row.title if row.title_key else "",
        row.author,
        optional_moment(row.published_at),
        row.language,
        row.image_url,
        msgspec.json.decode(row.tags),
        msgspec.json.decode(row.enclosures, type=list[Enclosure]),
        row.summary,
        row.kind,
        bool(row.is_page),
        unpack_body(row.packed),
    )
