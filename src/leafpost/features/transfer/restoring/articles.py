"""Storing the ZIP's articles, with their labels, highlights, summaries and files."""

from collections.abc import Mapping

from leafpost.domain.errors import InvalidError
from leafpost.features.highlights.storing import NewHighlight, add_highlight
from leafpost.features.library.files import attach_files
from leafpost.features.library.labelling import label_ids, put_on
from leafpost.features.library.privacy import keep_private
from leafpost.features.library.restored import RestoredLink, restore_links
from leafpost.features.saving.queue import enqueue
from leafpost.features.sharing.pausing import pause_shares_with
from leafpost.features.summaries.storing import StoredSummary, store_summary, summaries_of
from leafpost.features.transfer.restoring.progress import Chunk
from leafpost.formats.archive.model import SUBSCRIPTIONS, optional_seconds, seconds
from leafpost.formats.archive.prepare import Restorable
from leafpost.formats.exports.model import Problem
from leafpost.infra.db import Connection


class ArticlesChunk(Chunk):
    def __init__(self, connection: Connection, user_id: int, now: int) -> None:
        super().__init__()
        self._connection = connection
        self._user_id = user_id
        self._now = now

    def store(
        self,
        prepared: list[Restorable | Problem],
        subscription_ids: Mapping[str, int],
        hashes: Mapping[str, str | None],
        had_up_to: int,
    ) -> list[int]:
        """`hashes` has what became of each file's member. Returns the links."""
        articles, links = [], []
        for article in prepared:
            if isinstance(article, Problem):
                self.fail(article.place, article.message)
            elif (feed := article.record.feed) is None or feed in subscription_ids:
                articles.append(article)
                links.append(_link(article, None if feed is None else subscription_ids[feed]))
            else:
                self.fail(article.place, f"Its feed is not in {SUBSCRIPTIONS}.", article.origin.title)
        restored = restore_links(self._connection, self._user_id, links, self._now, had_up_to=had_up_to)
        labelled: list[tuple[int, int]] = []
        highlighted = set()
        for article, (link_id, is_new) in zip(articles, restored, strict=True):
            self.counts["imported" if is_new else "duplicates"] += 1
            labelled += [(link_id, key) for key in self._labels(article)]
            if self._highlight(link_id, article):
                highlighted.add(link_id)
            self._keep_summary(link_id, article)
            if article.record.privacy:
                keep_private(self._connection, [link_id], article.record.privacy)
            files = {url: digest for url, name in article.record.files.items() if (digest := hashes[name])}
            attach_files(self._connection, self._user_id, link_id, files)
            if is_new and article.record.awaits_page:
                enqueue(self._connection, [link_id], "page", self._now)
        pause_shares_with(self._connection, put_on(self._connection, labelled, self._now) | highlighted)
        return [each.link_id for each in restored]

    def _keep_summary(self, link_id: int, article: Restorable) -> None:
        if (old := article.record.generated_summary) and not summaries_of(self._connection, [link_id]):
            summary = StoredSummary(
                old.text, old.model, old.source_hash, old.is_partial, old.is_cut_off, seconds(old.created_at)
            )
            store_summary(self._connection, link_id, summary)

    def _labels(self, article: Restorable) -> list[int]:
        if not (names := article.record.labels):
            return []
        try:
            return list(label_ids(self._connection, self._user_id, names, create=True).values())
        except InvalidError as error:
            self.fail(article.place, f"Its labels are left out. {error.message}", article.origin.title)
            return []

    def _highlight(self, link_id: int, article: Restorable) -> bool:
        """Says whether any is new."""
        before = self.counts["highlights"]
        for old in article.record.highlights:
            new = NewHighlight(
                *(old.quote, old.prefix, old.suffix, old.note, old.color, old.ranges),
                created_at=seconds(old.created_at),
                updated_at=seconds(old.updated_at),
            )
            try:
                self.counts["highlights"] += add_highlight(
                    self._connection, self._user_id, link_id, new, self._now
                )[1]
            except InvalidError as error:
                self.fail(article.place, f"A highlight is left out. {error.message}", article.origin.title)
        return self.counts["highlights"] > before


def _link(article: Restorable, subscription_id: int | None) -> RestoredLink:
    record = article.record
    return RestoredLink(
        subscription_id,
        article.origin,
        seconds(record.sort_at),
        seconds(record.discovered_at),
        article.shown,
        is_read=record.is_read,
        is_favorite=record.is_favorite,
        saved_at=optional_seconds(record.saved_at or record.archived_at),
        archived_at=optional_seconds(record.archived_at),
        position=record.position,
        position_anchor=record.position_anchor,
        has_own_title=record.has_own_title,
    )
