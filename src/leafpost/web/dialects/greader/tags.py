"""Folders and labels, which are both tags here, and the unread counts."""

from typing import Any

from litestar import get, post

from leafpost.domain.errors import MalformedError, NotFoundError
from leafpost.features.catalogue import Features
from leafpost.features.library.syncing import Place
from leafpost.web.dialect import Routes
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.names import LABEL, READING_LIST, STARRED, label_name, paths
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.request import Request


def tag_routes(features: Features) -> Routes:
    categories, labels = features.categories, features.labels

    async def tag_named(request: Request, stream: str) -> Place | None:
        if label_name(stream) is None:
            raise MalformedError(f"s must begin with {LABEL}.")
        found = await Streams(features, request.user_id).resolve(stream)
        return found if isinstance(found, Place) else None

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
        latest = max(newest.by_feed.values(), default=0)
        unread = {
            f"feed/{feed.feed_id}": (feed.unread, newest.by_feed.get(feed.feed_id, 0))
            for feed in counts.feeds
        }
        if await unfollowed.is_listed(features, user_id):
            unread[f"feed/{unfollowed.FEED_ID}"] = (
                counts.unread - sum(feed.unread for feed in counts.feeds),
                latest,
            )
        for label in await labels.of_user(user_id):
            unread[LABEL + label.name] = (newest.unread_by_label.get(label.id, 0), latest)
        in_folder = {row.category_id: row.unread for row in counts.categories}
        for category in await categories.of_user(user_id):
            unread[LABEL + category.name] = (in_folder.get(category.id, 0), latest)
        unread[READING_LIST] = (counts.unread, latest)
        rows = [
            {"id": name, "count": count, "newestItemTimestampUsec": str(at * 10**6)}
            for name, (count, at) in unread.items()
        ]
        return {"max": counts.unread, "unreadcounts": rows}

    @post(paths("rename-tag"), status_code=200, include_in_schema=False)
    async def rename_tag(request: Request) -> str:
        given = await parameters_of(request.visit)
        tag, name = await tag_named(request, given.text("s")), label_name(given.text("dest"))
        if name is None:
            raise MalformedError(f"dest must begin with {LABEL}.")
        if tag is None or tag.id is None:
            raise NotFoundError("There is no folder or label with this name.")
        await (categories.rename if tag.kind == "category" else labels.edit)(request.user_id, tag.id, name)
        return "OK"

    @post(paths("disable-tag"), status_code=200, include_in_schema=False)
    async def delete_tags(request: Request) -> str:
        for stream in (await parameters_of(request.visit)).all("s"):
            if (tag := await tag_named(request, stream)) and tag.id:
                await (categories.delete if tag.kind == "category" else labels.delete)(
                    request.user_id, tag.id
                )
        return "OK"

    return [list_tags, count_unread, rename_tag, delete_tags]
