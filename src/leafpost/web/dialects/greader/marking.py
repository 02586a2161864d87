"""Marks and labels on items."""

from litestar import post

from leafpost.domain.errors import MalformedError
from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.saving.changes import Change
from leafpost.web.dialect import Routes
from leafpost.web.dialects.greader.names import READ, STARRED, STATE, canonical, item_ids, label_name, paths
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.request import Request

_MOST_TAGS = 100


def marking_routes(features: Features) -> Routes:
    @post(paths("edit-tag"), status_code=200, include_in_schema=False)
    async def edit_tags(request: Request) -> str:
        given = await parameters_of(request.visit)
        added, removed = ([canonical(tag) for tag in given.all(name, _MOST_TAGS)] for name in ("a", "r"))

        def mark(state: str) -> bool | None:
            return True if state in added else False if state in removed else None

        is_read = False if STATE + "kept-unread" in added and READ not in added else mark(READ)
        change = Change(
            Marks(is_read, mark(STARRED)), add_labels=_labels(added), remove_labels=_labels(removed)
        )
        ids = item_ids(given.all("i"))
        if change != Change():  # Other states mean nothing here.
            await features.changes.apply(request.user_id, ids, change)
        return "OK"

    @post(paths("mark-all-as-read"), status_code=200, include_in_schema=False)
    async def mark_stream_read(request: Request) -> str:
        given, user_id = await parameters_of(request.visit), request.user_id
        if not given.text("s"):
            raise MalformedError("s must name the stream to mark.")
        group = await Streams(features, user_id).resolve(given.text("s"))
        await features.syncing.mark_read(user_id, group, _seconds(given.number("ts")))
        return "OK"

    return [edit_tags, mark_stream_read]


def _labels(tags: list[str]) -> list[str]:
    return [name for tag in tags if (name := label_name(tag))]


def _seconds(stamp: int | None) -> int | None:
    """Clients send seconds, milliseconds or microseconds."""
    if not stamp:
        return None
    return stamp // 10**6 if stamp >= 10**15 else stamp // 10**3 if stamp >= 10**12 else stamp
