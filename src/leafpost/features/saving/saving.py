"""Saving a page by its address."""

from functools import partial
from urllib.parse import urldefrag

from msgspec import Struct

from leafpost.domain.clock import Clock
from leafpost.domain.errors import InvalidError, InvalidFieldError, TooLargeError
from leafpost.domain.limits import PAGE_BYTES, in_words
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_article, announce_articles
from leafpost.features.library.marks import Marks
from leafpost.features.library.pages import NewPage, add_pages, links_by_url
from leafpost.features.library.privacy import keep_private
from leafpost.features.library.snapshots import draft_of, show, shown_row
from leafpost.features.library.spellings import remember_spelling
from leafpost.features.library.values import ArticleNotFoundError
from leafpost.features.saving.changes import TITLE_CHARACTERS, Change, Changes
from leafpost.features.saving.fetching import PageFetching
from leafpost.features.saving.queue import enqueue
from leafpost.formats.articles import PreparedArticle
from leafpost.formats.feeds.model import Item
from leafpost.formats.pages.model import Page
from leafpost.formats.pages.prepare import Draft, improved, prepare_snapshot, with_page
from leafpost.formats.pages.read import read_document
from leafpost.formats.text import one_line, without_controls
from leafpost.formats.urls import feed_address, split_credentials
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.pool import Pool
from leafpost.infra.tasks import log_failure


class NewSave(Struct):
    url: str
    title: str | None = None
    labels: list[str] = []
    html: str | None = None
    """The page as the user's own browser has it. It is theirs alone, and nothing is fetched in its place."""
    is_archived: bool | None = False
    is_favorite: bool | None = None
    keeps_spelling: bool = False
    """For an app that will ask for it by a hash of exactly this address."""


class Saved(Struct):
    id: int
    is_new: bool


class Saving:
    def __init__(
        self,
        db: Database,
        changes: Changes,
        fetching: PageFetching,
        pool: Pool,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._changes = changes
        self._fetching = fetching
        self._pool = pool
        self._publisher = publisher
        self._clock = clock

    async def save(self, user_id: int, new: NewSave) -> Saved:
        """Answers at once. A page that the user has under any spelling of its address is that same link."""
        url = page_address(new.url)
        title = one_line(without_controls(new.title or ""), TITLE_CHARACTERS)
        page = await self._read(new.html, url) if new.html else None
        draft = Draft(Item(url=url, title=title))
        if page:
            snapshot = await self._pool.run(prepare_snapshot, with_page(draft, page, keeps_title=bool(title)))
        else:
            snapshot = prepare_snapshot(draft)

        marks = Marks(is_saved=True, is_archived=new.is_archived, is_favorite=new.is_favorite)

        def store(connection: Connection, seen: Row | None, renewed: PreparedArticle | None) -> Saved | None:
            now = self._clock()
            lock_users(connection, (user_id,))
            known = _known(connection, user_id, snapshot)
            if known is None:
                added = NewPage(snapshot, now, None, has_own_title=bool(title))
                link_id = add_pages(connection, user_id, [added], now)[0]
            elif page and not (seen and (seen.link_id, seen.id) == (known.link_id, known.id)):
                return None
            else:
                link_id = known.link_id
                self._renew(connection, user_id, known, renewed, now)
            if page and (known is None or renewed):
                keep_private(connection, [link_id], "own_copy")
            if new.keeps_spelling:
                remember_spelling(connection, link_id, new.url)
            change = Change(marks, title if known and title else None, add_labels=new.labels)
            self._changes.store(connection, user_id, [link_id], change)
            announce_articles(connection, self._publisher, user_id, [link_id])
            return Saved(link_id, known is None)

        # Weighing two long texts is no job for the writer. If the link changes meanwhile, we weigh again.
        while True:
            seen = await self._db.scan(_known, user_id, snapshot) if page else None
            renewed = await self._improved(seen, page) if seen and page else None
            if saved := await self._db.write(store, seen, renewed):
                return saved

    async def fetch_again(self, user_id: int, link_id: int) -> None:
        def queue(connection: Connection) -> None:
            shown = shown_row(connection, user_id, link_id)
            if shown is None:
                raise ArticleNotFoundError
            if shown.url is None:
                raise InvalidError("This article has no page of its own to fetch.")
            lock_users(connection, (user_id,))
            enqueue(connection, [link_id], "fresh-page", self._clock())
            announce_article(connection, self._publisher, user_id, link_id)

        await self._db.write(queue)

    async def _read(self, html: str, url: str) -> Page | None:
        data = html.encode(errors="replace")
        if len(data) > PAGE_BYTES:
            raise TooLargeError(f"A page's HTML may be at most {in_words(PAGE_BYTES)}.")
        try:
            return await self._pool.run(read_document, data, url, "text/html; charset=utf-8")
        except Exception as error:
            if not isinstance(error, InvalidError):
                log_failure("reading a page", error)
            return None  # The link is kept all the same, and the server has its own try.

    async def _improved(self, shown: Row, page: Page) -> PreparedArticle | None:
        is_feed_item = shown.teaser is not None
        keeps_title = is_feed_item or bool(shown.has_own_title)
        return await self._pool.run(partial(improved, draft_of(shown), page, keeps_title, is_chosen=False))

    def _renew(
        self, connection: Connection, user_id: int, shown: Row, renewed: PreparedArticle | None, now: int
    ) -> None:
        """Saving again brings the browser's copy, or another try at a page that we never got."""
        if renewed:
            show(connection, {shown.link_id: renewed}, now)
        if renewed or not shown.is_page:
            enqueue(connection, [shown.link_id], "images" if renewed else "page", now)
            announce_article(connection, self._publisher, user_id, shown.link_id)


def _known(connection: Connection, user_id: int, snapshot: PreparedArticle) -> Row | None:
    link_id = links_by_url(connection, user_id, [snapshot.keys.url]).get(snapshot.keys.url)
    return shown_row(connection, user_id, link_id) if link_id else None


def page_address(typed: str) -> str:
    """A password in it is dropped: the address is shown, exported and fetched for others too."""
    try:
        url = split_credentials(feed_address(typed))[0]
    except InvalidError as error:
        raise InvalidFieldError("url", error.message) from error
    fragment = without_controls(urldefrag(typed.strip()).fragment)
    return f"{url}#{one_line(fragment, 500)}" if fragment else url
