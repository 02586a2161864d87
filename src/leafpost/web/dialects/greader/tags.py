"""Folders and labels, which are both tags here, and the unread counts."""

from contextlib import suppress
from typing import Any

from litestar import get, post
from msgspec import Struct

from leafpost.domain.errors import MalformedError, NotFoundError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.names import LABEL, READING_LIST, STARRED, label_name, paths
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.request import Request


class _Unread(Struct, rename="camel", gc=False):
    id: str
    count: int
    newest_item_timestamp_usec: str


def tag_routes(features: Features) -> Routes:
    categories, labels = features.categories, features.labels

    @get(paths("tag/list"), include_in_schema=False)
    async def list_tags(request: Request) -> dict[str, Any]:
        kinds = dict.fromkeys(await labels.ids_by_name(request.user_id), "tag")
        folders = {category.name: "folder" for category in await categories.of_user(request.user_id)}
        tags = [
            {"id": LABEL + name, "label": name, "type": kind}
            for name, kind in (folders | kinds | folders).items()
        ]
        return {"tags": [{"id": STARRED}, *tags]}

    @get(paths("unread-count"), include_in_schema=False)
    async def count_unread(request: Request) -> dict[str, Any]:
        counts = await features.syncing.unread(request.user_id)
        feeds = counts.by_feed | ({unfollowed.FEED_ID: counts.unfollowed} if counts.unfollowed else {})
        unread = {f"feed/{key}": count for key, count in feeds.items()}
        unread |= {LABEL + name: count for name, count in (counts.by_label | counts.by_folder).items()}
        unread[READING_LIST] = counts.everything
        rows = [_Unread(name, count, str(at * 10**6)) for name, (count, at) in unread.items()]
        return {"max": counts.everything[0], "unreadcounts": rows}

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
