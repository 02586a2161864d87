"""The ZIP in the terms that all exports share."""

from collections.abc import Iterator

from leafpost.formats.archive.members import Archive
from leafpost.formats.archive.model import (
    ARTICLES,
    SUBSCRIPTIONS,
    ArchivedArticle,
    ArchivedSubscription,
    optional_seconds,
    seconds,
)
from leafpost.formats.exports.model import (
    Entry,
    ImportedFeed,
    ImportedHighlight,
    ImportedItem,
    InvalidExportError,
    Problem,
)


def entries_of(archive: Archive) -> Iterator[Entry]:
    """The subscriptions, then every article that has an address."""
    for member in (SUBSCRIPTIONS, ARTICLES):
        for line in archive.lines(member):
            try:
                if member == ARTICLES:
                    yield from _items(line.decoded(ArchivedArticle))
                elif (feed := line.decoded(ArchivedSubscription)).is_subscribed:
                    yield ImportedFeed(feed.url, feed.name, feed.folder)
            except InvalidExportError as error:
                yield Problem(line.place, error.message)


def _items(article: ArchivedArticle) -> Iterator[ImportedItem]:
    text = article.text
    if text.url:
        yield ImportedItem(
            text.url,
            text.title,
            article.labels,
            optional_seconds(article.saved_at),
            is_archived=article.archived_at is not None,
            is_favorite=article.is_favorite,
            highlights=[
                ImportedHighlight(h.quote, h.note, h.prefix, h.suffix, h.color, seconds(h.created_at))
                for h in article.highlights
            ],
            content=text.content,
            author=text.author,
            published_at=optional_seconds(text.published_at),
            language=text.language,
            image_url=text.image_url,
            position=article.position,
        )
