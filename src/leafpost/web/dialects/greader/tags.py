"""Folders and labels, which are both tags here, and the unread counts."""

from contextlib import suppress
from typing import Any

from litestar import get, post

from leafpost.domain.errors import MalformedError, NotFoundError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.names import LABEL, READING_LIST, STARRED, label_name, paths
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.request import Request


def tag_routes(features: Features) -> Routes:
    categories, labels = features.categories, features.labels

    @get(paths("tag/list"), include_in_schema=False)
    async def list_tags(request: Request) -> dict[str, Any]:
        kinds = {label.name: "tag" for label in await labels.of_user(request.user_id)}
        folders = {category.name: "folder" for category in await categories.of_user(request.user_id)}
        tags = [
            {"id": LABEL + name, "label": name, "type": kind}
            for name, kind in (folders | kinds | folders).items()
        ]
        return {"tags": [{"id": STARRED}, *tags]}

    @get(paths("unread-count"), include_in_schema=False)
    async def count_unread(request: Request) -> dict[str, Any]:
        user_id = request.user_id
        counts, newest = await features.counters.of_user(user_id), await features.syncing.newest(user_id)
        at = dict(newest.by_feed)
        unread = {f"feed/{feed.feed_id}": (feed.unread, at.pop(feed.feed_id, 0)) for feed in counts.feeds}
        if at:  # What is left is in no feed that the user follows.
            rest = counts.unread - sum(feed.unread for feed in counts.feeds)
            unread[f"feed/{unfollowed.FEED_ID}"] = (rest, max(at.values()))
        for label in await labels.of_user(user_id):
            unread[LABEL + label.name] = (
                newest.unread_by_label.get(label.id, 0),
                newest.by_label.get(label.id, 0),
            )
        in_folder = {row.category_id: row.unread for row in counts.categories}
        for category in await categories.of_user(user_id):
            unread[LABEL + category.name] = (
                in_folder.get(category.id, 0),
                newest.by_category.get(category.id, 0),
            )
        unread[READING_LIST] = (counts.unread, max(newest.by_feed.values(), default=0))
        rows = [
            {"id": name, "count": count, "newestItemTimestampUsec": str(at * 10**6)}
            for name, (count, at) in unread.items()
        ]
        return {"max": counts.unread, "unreadcounts": rows}

    @post(paths("rename-tag"), status_code=200, include_in_schema=False)
    async def rename_tag(request: Request) -> str:
        given = await parameters_of(request.visit)
        old, name = (_name_in(given.text(field), field) for field in ("s", "dest"))
        tag = await Streams(features, request.user_id).tag(old)
        if tag is None or tag.id is None:
            raise MalformedError("There is no folder or label with this name.")
        await (categories.rename if tag.kind == "category" else labels.edit)(request.user_id, tag.id, name)
        return "OK"

    @post(paths("disable-tag"), status_code=200, include_in_schema=False)
    async def delete_tags(request: Request) -> str:
        names = [_name_in(stream, "s") for stream in (await parameters_of(request.visit)).all("s")]
        streams = Streams(features, request.user_id)
        for tag in {await streams.tag(name) for name in names}:
            if tag and tag.id:
                delete = categories.delete if tag.kind == "category" else labels.delete
                with suppress(NotFoundError):
                    await delete(request.user_id, tag.id)
        return "OK"

    return [list_tags, count_unread, rename_tag, delete_tags]


def _name_in(stream: str, field: str) -> str:
    if (name := label_name(stream)) is None:
        raise MalformedError(f"{field} must begin with {LABEL}.")
    return name
