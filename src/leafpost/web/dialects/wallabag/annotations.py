"""Annotations are highlights. One path takes an entry's id to read or add, and an annotation's to change."""

from typing import Any

from litestar import delete, get, post, put

from leafpost.domain.validation import converted
from leafpost.features.catalogue import Features
from leafpost.features.highlights.storing import NewHighlight
from leafpost.web.dialect import Routes
from leafpost.web.dialects.wallabag.arguments import arguments_of
from leafpost.web.dialects.wallabag.shapes import API, HIDDEN, Entries, Shape, annotation
from leafpost.web.request import PathId, Request

_PATH = API + "/annotations/{subject_id:int}"


def annotation_routes(features: Features, entries: Entries) -> Routes:
    highlights = features.highlights

    @get(_PATH, **HIDDEN)
    async def list_annotations(request: Request, subject_id: PathId) -> Shape:
        rows = [
            annotation(highlight) for highlight in (await entries.saved(request.visit, subject_id)).highlights
        ]
        return {"total": len(rows), "rows": rows}

    @post(_PATH, **HIDDEN)
    async def add_annotation(request: Request, subject_id: PathId) -> Shape:
        await entries.saved(request.visit, subject_id)
        given = await arguments_of(request.visit)
        ranges = converted(given.values.get("ranges") or [], list[dict[str, Any]], "ranges")
        new = NewHighlight(given.text("quote"), note=given.text("text"), ranges=ranges)
        return annotation(await highlights.add(request.user_id, subject_id, new))

    @put(_PATH, **HIDDEN)
    async def change_annotation(request: Request, subject_id: PathId) -> Shape:
        given = await arguments_of(request.visit)
        note = given.text("text") if "text" in given.values else None
        return annotation(await highlights.edit(request.user_id, subject_id, note, None))

    @delete(_PATH, **HIDDEN)
    async def delete_annotation(request: Request, subject_id: PathId) -> Shape:
        return annotation(await highlights.remove(request.user_id, subject_id))

    return [list_annotations, add_annotation, change_annotation, delete_annotation]
