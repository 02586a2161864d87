"""Annotations are highlights. One path takes an entry's id to read or add, and an annotation's to change."""

from typing import Annotated

from litestar import delete, get, post, put
from msgspec import Meta, Struct, to_builtins

from leafpost.domain.validation import converted
from leafpost.features.catalogue import Features
from leafpost.features.highlights.storing import NewHighlight
from leafpost.web.dialect import Routes
from leafpost.web.dialects.wallabag.arguments import arguments_of
from leafpost.web.dialects.wallabag.shapes import API, HIDDEN, Entries, Shape, annotation, give_ranges
from leafpost.web.request import PathId, Request

_PATH = API + "/annotations/{subject_id:int}"
_XPath = Annotated[str, Meta(max_length=2_000)]
# Annotations that were made in wallabag's own pages have their offsets as text.
_Offset = Annotated[int, Meta(ge=0, lt=2**31)] | Annotated[str, Meta(pattern=r"\A[0-9]{1,9}\Z")]


class Range(Struct, rename="camel"):
    """One of another shape would stop the Android app from reading the whole list."""

    start: _XPath
    start_offset: _Offset
    end: _XPath
    end_offset: _Offset


def annotation_routes(features: Features, entries: Entries) -> Routes:
    highlights = features.highlights

    @get(_PATH, **HIDDEN)
    async def list_annotations(request: Request, subject_id: PathId) -> Shape:
        rows = (await entries.one(request.visit, subject_id))["annotations"]
        return {"total": len(rows), "rows": rows}

    @post(_PATH, **HIDDEN)
    async def add_annotation(request: Request, subject_id: PathId) -> Shape:
        await entries.check_saved(request.visit, subject_id)
        given = await arguments_of(request.visit)
        ranges = converted(
            given.values.get("ranges") or [], Annotated[list[Range], Meta(max_length=100)], "ranges"
        )
        new = NewHighlight(given.text("quote"), note=given.text("text"), ranges=to_builtins(ranges))
        return annotation(await highlights.add(request.user_id, subject_id, new))

    @put(_PATH, **HIDDEN)
    async def change_annotation(request: Request, subject_id: PathId) -> Shape:
        given = await arguments_of(request.visit)
        note = given.text("text") if "text" in given.values else None
        changed = await highlights.edit(request.user_id, subject_id, note, None)
        await give_ranges([article := await features.lists.article(request.user_id, changed.article_id)])
        return annotation(next((found for found in article.highlights if found.id == changed.id), changed))

    @delete(_PATH, **HIDDEN)
    async def delete_annotation(request: Request, subject_id: PathId) -> Shape:
        return annotation(await highlights.remove(request.user_id, subject_id))

    return [list_annotations, add_annotation, change_annotation, delete_annotation]
