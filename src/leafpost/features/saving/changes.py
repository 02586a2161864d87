"""Everything that a user can change about their articles, in one transaction."""

from msgspec import Struct, structs
from sqlalchemy import select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import InvalidError
from leafpost.domain.events import ArticlesMarked
from leafpost.domain.names import clean_name
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import (
    announce_article,
    announce_articles,
    announce_labels,
    labels_on,
)
from leafpost.features.library.labelling import label_ids, put_on, take_off
from leafpost.features.library.loading import OWN_LINKS, load_full_articles
from leafpost.features.library.marks import Marks, store_marks
from leafpost.features.library.purging import delete_links
from leafpost.features.library.snapshots import draft_of, pin, show, shown_row
from leafpost.features.library.values import ArticleNotFoundError, FullArticle
from leafpost.features.saving.fetching import PageFetching
from leafpost.features.saving.news import owe_news
from leafpost.features.saving.queue import enqueue
from leafpost.formats.pages.prepare import prepare_snapshot
from leafpost.infra.db import Connection, Database, among, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import articles, links

TITLE_CHARACTERS = 1_000
# Saving copies each article's text, so more than this would hold up other people's writes.
_SAVED_AT_ONCE = 50
_ROWS_AT_ONCE = 1_000

_HAS_PAGE = (
    select(links.c.id, articles.c.is_page)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"))
)
_FEED_OF = select(subscriptions.c.feed_id).join_from(links, subscriptions).where(OWN_LINKS)
_OWN_TITLE = update(links).where(among(links.c.id, "ids")).values(has_own_title=True)


class Change(Struct, frozen=True):
    marks: Marks = Marks()
    title: str | None = None
    labels: list[str] | None = None
    """All that it should have."""
    add_labels: list[str] = []
    remove_labels: list[str] = []

    @property
    def may_save(self) -> bool:
        return bool(self.marks.is_saved or self.marks.is_archived)


_NOTHING = Change()


class Changes:
    def __init__(self, db: Database, fetching: PageFetching, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._fetching = fetching
        self._publisher = publisher
        self._clock = clock

    async def apply(self, user_id: int, ids: list[int], change: Change) -> int:
        """Returns how many of the ids the user has. Stale ones don't stop the rest."""
        _check(change)
        rows_each = max(len(change.labels or ()) + len(change.add_labels), 1)
        step = max(min(_SAVED_AT_ONCE if change.may_save else _ROWS_AT_ONCE, _ROWS_AT_ONCE // rows_each), 1)
        found = 0
        for start in range(0, len(ids), step):
            found += await self._db.write(self.store, user_id, ids[start : start + step], change)
        if change.may_save and found == len(ids) == 1:
            await self._fetching.fetch_now(ids[0])
        return found

    async def apply_to_one(self, user_id: int, link_id: int, change: Change) -> FullArticle:
        """Returns the article as it is afterwards."""
        _check(change)

        def store(connection: Connection) -> FullArticle:
            if not self.store(connection, user_id, [link_id], change):
                raise ArticleNotFoundError
            return load_full_articles(connection, user_id, [link_id])[0]

        article = await self._db.write(store)
        if change.may_save:
            await self._fetching.fetch_now(link_id)
        return article

    async def remove(self, user_id: int, link_id: int) -> None:
        """A page that was saved by hand goes for good. A feed's item is only un-saved."""

        def remove(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            origin = connection.first(_FEED_OF, user_id=user_id, ids=[link_id])
            if origin is None:
                raise ArticleNotFoundError
            if origin.feed_id:
                self.store(connection, user_id, [link_id], Change(Marks(is_saved=False)))
            else:
                had = labels_on(connection, [link_id])
                delete_links(connection, user_id, [link_id])
                announce_articles(connection, self._publisher, user_id, [link_id])
                announce_labels(connection, self._publisher, user_id, had)

        await self._db.write(remove)

    def store(self, connection: Connection, user_id: int, ids: list[int], change: Change) -> int:
        now = self._clock()
        marked = store_marks(connection, user_id, ids, change.marks, now)
        if marked.changed:
            self._publisher.publish(connection, user_id, ArticlesMarked(marked.articles))
        if marked.newly_saved:
            keep_saved(connection, user_id, marked.newly_saved, now)
            owe_news(connection, marked.newly_saved)
        updated = self._relabel(connection, user_id, marked.found, change, now)
        if change.title is not None:
            retitle(
                connection, user_id, marked.found, clean_name(change.title, "title", TITLE_CHARACTERS), now
            )
            updated |= set(marked.found)
        if len(updated) == 1:
            announce_article(connection, self._publisher, user_id, min(updated))
        elif updated:
            announce_articles(connection, self._publisher, user_id, updated)
        return len(marked.found)

    def _relabel(
        self, connection: Connection, user_id: int, ids: list[int], change: Change, now: int
    ) -> set[int]:
        if not ids or (change.labels is None and not change.add_labels and not change.remove_labels):
            return set()
        wanted = label_ids(
            connection, user_id, [*(change.labels or ()), *change.add_labels], create=True
        ).values()
        unwanted = label_ids(connection, user_id, change.remove_labels, create=False).values()
        had = labels_on(connection, ids)
        changed = take_off(connection, ids, unwanted, now)
        if change.labels is not None:
            changed |= take_off(connection, ids, wanted, now, all_but=True)
        changed |= put_on(connection, ((link_id, label_id) for link_id in ids for label_id in wanted), now)
        if changed:
            announce_labels(connection, self._publisher, user_id, had.union(wanted))
        return changed


def _check(change: Change) -> None:
    if change == _NOTHING:
        raise InvalidError(fields={"is_read": "Give is_read, is_favorite or something else to change."})


def keep_saved(connection: Connection, user_id: int, link_ids: list[int], now: int) -> None:
    """What follows from saving: the text is pinned, and the page and its images are fetched."""
    pin(connection, user_id, link_ids, now)
    rows = connection.all(_HAS_PAGE, ids=link_ids)
    enqueue(connection, [row.id for row in rows if not row.is_page], "page", now)
    enqueue(connection, [row.id for row in rows if row.is_page], "images", now)


def retitle(connection: Connection, user_id: int, ids: list[int], title: str, now: int) -> None:
    for link_id in ids:
        draft = draft_of(shown_row(connection, user_id, link_id))
        if draft.item.title != title or not draft.is_page:
            draft.item = structs.replace(draft.item, title=title)
            show(connection, {link_id: prepare_snapshot(draft)}, now)
    connection.run(_OWN_TITLE, ids=ids)
