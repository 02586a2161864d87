"""Storing imported links. What the user already has is only ever added to."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select

from leafpost.features.library.files import attach_files
from leafpost.features.library.marks import Marks, store_marks
from leafpost.features.library.pages import NewPage, add_pages, fill_in, links_by_url
from leafpost.features.library.privacy import keep_private
from leafpost.features.library.snapshots import draft_of, show, shown_row
from leafpost.features.saving.changes import keep_saved, retitle
from leafpost.features.saving.queue import enqueue
from leafpost.formats.articles import PreparedArticle
from leafpost.formats.bodies import unpack_body
from leafpost.formats.exports.model import ImportedItem
from leafpost.formats.pages.model import Page
from leafpost.formats.pages.prepare import improved
from leafpost.infra.db import Connection, Row, among, lock_users
from leafpost.infra.media import File, store_file
from leafpost.schema.library import articles, links

_HAD = (
    select(
        *links.c["id", "is_favorite", "saved_at", "archived_at", "position"],
        *articles.c["url", "title", "is_page"],
    )
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"))
)


class Arrival(Struct):
    item: ImportedItem
    snapshot: PreparedArticle
    pdf: bytes | None

    @property
    def has_title(self) -> bool:
        return self.snapshot.title != self.snapshot.url and self.snapshot.keys.title != 0


def store_links(
    connection: Connection, user_id: int, arrivals: Sequence[Arrival], now: int
) -> tuple[list[int], int]:
    """Returns each one's link, and how many links were not saved before."""
    lock_users(connection, (user_id,))
    ids = links_by_url(connection, user_id, (each.snapshot.keys.url for each in arrivals))
    new: dict[int, Arrival] = {}
    repeats = []
    for arrival in arrivals:
        key = arrival.snapshot.keys.url
        if key in ids or key in new:
            repeats.append(arrival)
        else:
            new[key] = arrival
    if new:
        ids.update(zip(new, _add(connection, user_id, list(new.values()), now), strict=True))
    newly_saved = sum(_unite(connection, user_id, ids[each.snapshot.keys.url], each, now) for each in repeats)
    return [ids[each.snapshot.keys.url] for each in arrivals], len(new) + newly_saved


def _add(connection: Connection, user_id: int, new: list[Arrival], now: int) -> list[int]:
    pages = []
    for arrival in new:
        item, saved_at = arrival.item, _saved_at(arrival.item, now)
        archived_at = saved_at if item.is_archived else None
        pages.append(
            NewPage(
                arrival.snapshot,
                saved_at,
                saved_at,
                archived_at,
                item.is_favorite,
                arrival.has_title,
                item.position,
            )
        )
    added = dict(zip(add_pages(connection, user_id, pages, now), new, strict=True))
    for link_id, arrival in added.items():
        _keep_pdf(connection, user_id, link_id, arrival.snapshot.url or "", arrival.pdf, now)
    enqueue(connection, [key for key, each in added.items() if not each.snapshot.is_page], "page", now)
    with_text = [key for key, each in added.items() if each.snapshot.is_page]
    enqueue(connection, with_text, "images", now)
    keep_private(connection, with_text, "own_copy")
    return list(added)


def _unite(connection: Connection, user_id: int, link_id: int, arrival: Arrival, now: int) -> bool:
    """Says whether this saved the link."""
    item, had = arrival.item, connection.all(_HAD, ids=[link_id])[0]
    is_newly_saved = had.saved_at is None
    if is_newly_saved or item.is_favorite > had.is_favorite or (item.is_archived and had.archived_at is None):
        marks = Marks(None, item.is_favorite or None, True, item.is_archived or None)
        store_marks(connection, user_id, [link_id], marks, now)
    if is_newly_saved or (item.position and not had.position):
        saved_at = _saved_at(item, now) if is_newly_saved else had.saved_at
        fill_in(connection, link_id, saved_at, had.position or item.position)
    if had.title == had.url and arrival.has_title:
        retitle(connection, user_id, [link_id], arrival.snapshot.title, now)
    has_new_text = (
        arrival.snapshot.is_page and not had.is_page and _take_text(connection, user_id, had, arrival, now)
    )
    if is_newly_saved or has_new_text:
        keep_saved(connection, user_id, [link_id], now)
    return is_newly_saved


def _take_text(connection: Connection, user_id: int, had: Row, arrival: Arrival, now: int) -> bool:
    stored = arrival.snapshot
    page = Page(
        unpack_body(stored.body),
        "article" if arrival.pdf is None else "pdf",
        stored.title,
        stored.author,
        stored.keys.published_at,
        stored.language,
        stored.image_url,
    )
    old = draft_of(shown_row(connection, user_id, had.id))
    if snapshot := improved(old, page, keeps_title=had.title != had.url, is_chosen=False):
        show(connection, {had.id: snapshot}, now)
        keep_private(connection, [had.id], "own_copy")
        _keep_pdf(connection, user_id, had.id, had.url, arrival.pdf, now)
    return snapshot is not None


def _keep_pdf(
    connection: Connection, user_id: int, link_id: int, url: str, pdf: bytes | None, now: int
) -> None:
    if pdf is not None:
        attach_files(
            connection, user_id, link_id, {url: store_file(connection, File("application/pdf", pdf), now)}
        )


def _saved_at(item: ImportedItem, now: int) -> int:
    return min(item.saved_at or now, now)
