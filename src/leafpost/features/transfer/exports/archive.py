"""The ZIP with all that a user has. A feature adds its own member to `_LISTS`."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import closing

import msgspec
from msgspec import Struct

from leafpost.domain.clock import moment
from leafpost.features.feeds.local import waiting_articles
from leafpost.features.newsletters.portable import archived_addresses, archived_mailboxes, archived_senders
from leafpost.features.notifications.archiving import archived_destinations
from leafpost.features.rules.archiving import archived_rules, archived_searches
from leafpost.features.transfer.exports import records
from leafpost.formats.archive import model, newsletters
from leafpost.formats.archive.filters import RULES, SEARCHES
from leafpost.formats.opml import Opml, Outline, write_opml
from leafpost.formats.zip_stream import ZipStream
from leafpost.infra.db import Connection, Database
from leafpost.infra.media import load_file

_LISTS: dict[str, Callable[[Connection, int], Sequence[Struct]]] = {
    model.MODULES: records.modules,
    model.FOLDERS: records.folders,
    model.LABELS: records.own_labels,
    model.SUBSCRIPTIONS: records.own_subscriptions,
    newsletters.NEWSLETTER_ADDRESSES: archived_addresses,
    newsletters.NEWSLETTER_SENDERS: archived_senders,
    newsletters.NEWSLETTER_MAILBOXES: archived_mailboxes,
    model.DESTINATIONS: archived_destinations,
    RULES: archived_rules,
    SEARCHES: archived_searches,
}


async def write_archive(db: Database, user_id: int, now: int) -> AsyncGenerator[bytes]:
    with closing(ZipStream(has_long_members=True)) as stream:
        for name, data in (await db.scan(_short_members, user_id, now)).items():
            yield await asyncio.to_thread(stream.add, name, data)

        files: set[str] = set()
        yield stream.append(model.ARTICLES, b"")
        async for found in _articles(db, user_id):
            files.update(member for article in found for member in article.files.values())
            yield await asyncio.to_thread(_append_articles, stream, found)

        for member in sorted(files):
            if file := await db.scan(load_file, records.hash_of(member)):
                yield await asyncio.to_thread(stream.add, member, file.data, compress=False)
        yield await asyncio.to_thread(stream.close)


async def _articles(db: Database, user_id: int) -> AsyncGenerator[list[model.ArchivedArticle]]:
    # Asked first, so that resuming a feed meanwhile cannot leave its messages out.
    waiting = await db.scan(waiting_articles, user_id)
    addresses, after = await db.scan(records.feed_addresses, user_id), 0
    while found := await db.scan(records.articles_after, user_id, after, addresses):
        after = max(found)
        yield list(found.values())
    for start in range(0, len(waiting), records.ARTICLES_AT_ONCE):
        yield await db.scan(records.unlinked_articles, waiting[start : start + records.ARTICLES_AT_ONCE])


def _short_members(connection: Connection, user_id: int, now: int) -> dict[str, bytes]:
    return {
        model.MANIFEST: _lines([model.Manifest(model.FORMAT, model.VERSION, moment(now))]),
        model.PROFILE: _lines([records.profile(connection, user_id)]),
        **{name: _lines(load(connection, user_id)) for name, load in _LISTS.items()},
        model.OPML: _opml(connection, user_id),
    }


def _opml(connection: Connection, user_id: int) -> bytes:
    outlines = [
        Outline(feed.url, feed.name, feed.folder, None)
        for feed in records.own_subscriptions(connection, user_id)
        if feed.is_subscribed
    ]
    return write_opml(Opml(outlines, [folder.name for folder in records.folders(connection, user_id)], []))


def _append_articles(stream: ZipStream, articles: Iterable[Struct]) -> bytes:
    return stream.append(model.ARTICLES, _lines(articles))


def _lines(values: Iterable[Struct]) -> bytes:
    return msgspec.json.Encoder(order="deterministic").encode_lines(values)
