"""Labels and highlights."""

from litestar import delete, get, patch, post
from litestar.params import FromPath

from leafpost.features.catalogue import Features
from leafpost.features.highlights.storing import NewHighlight
from leafpost.features.library.labels import Label, LabelExistsError
from leafpost.web.dialect import Routes
from leafpost.web.dialects.v1.bodies import read_body
from leafpost.web.dialects.v1.checks import HIDDEN, Shape, require, reworded
from leafpost.web.dialects.v1.shapes import highlight, id_of
from leafpost.web.request import Body, PathId, Request

_LABEL, _HIGHLIGHT = "/v1/labels/{label_id:int}", "/v1/highlights/{highlight_id:int}"
_OF_A_LINK = [f"/v1/{nouns}/{{slug:str}}/highlights" for nouns in ("links", "articles")]
_TAKEN = "you already have a label with this name"


class LabelFields(Body):
    name: str | None = None
    color: str | None = None
    description: str | None = None


class Annotation(Body):
    annotation: str | None = None
    color: str | None = None


class Quotation(Annotation):
    quote: str | None = None


def _shaped(label: Label) -> Shape:
    return {
        name: getattr(label, name) for name in ("id", "name", "color", "description", "position", "count")
    }


def label_routes(features: Features) -> Routes:
    labels = features.labels

    @get("/v1/labels", **HIDDEN)
    async def list_v1_labels(request: Request) -> Shape:
        return {"labels": list(map(_shaped, await labels.of_user(request.user_id)))}

    @post("/v1/labels", **HIDDEN)
    async def create_v1_label(request: Request) -> Shape:
        given = await read_body(request, LabelFields)
        require(("name", given.name and given.name.strip(), "must be provided"))
        with reworded("name", {LabelExistsError: _TAKEN}):
            label = await labels.create(
                request.user_id, given.name or "", given.color, given.description or ""
            )
        return {"label": _shaped(label)}

    @patch(_LABEL, **HIDDEN)
    async def change_v1_label(request: Request, label_id: PathId) -> Shape:
        given = await read_body(request, LabelFields)
        with reworded("name", {LabelExistsError: _TAKEN}):
            label = await labels.edit(request.user_id, label_id, given.name, given.color, given.description)
        return {"label": _shaped(label)}

    @delete(_LABEL, status_code=200, **HIDDEN)
    async def delete_v1_label(request: Request, label_id: PathId) -> Shape:
        await labels.delete(request.user_id, label_id)
        return {"message": "label successfully deleted"}

    return [list_v1_labels, create_v1_label, change_v1_label, delete_v1_label]


def highlight_routes(features: Features) -> Routes:
    highlights = features.highlights

    @get(_OF_A_LINK, **HIDDEN)
    async def list_v1_highlights(request: Request, slug: FromPath[str]) -> Shape:
        article = await features.lists.article(request.user_id, id_of(slug))
        return {"highlights": [highlight(passage) for passage in article.highlights]}

    @post(_OF_A_LINK, **HIDDEN)
    async def add_v1_highlight(request: Request, slug: FromPath[str]) -> Shape:
        given = await read_body(request, Quotation)
        require(("quote", given.quote and given.quote.strip(), "must be provided"))
        new = NewHighlight(given.quote or "", note=given.annotation or "", color=given.color)
        return {"highlight": highlight(await highlights.add(request.user_id, id_of(slug), new))}

    @patch(_HIGHLIGHT, **HIDDEN)
    async def change_v1_highlight(request: Request, highlight_id: PathId) -> Shape:
        given = await read_body(request, Annotation)
        return {
            "highlight": highlight(
                await highlights.edit(request.user_id, highlight_id, given.annotation, given.color)
            )
        }

    @delete(_HIGHLIGHT, status_code=200, **HIDDEN)
    async def delete_v1_highlight(request: Request, highlight_id: PathId) -> Shape:
        await highlights.remove(request.user_id, highlight_id)
        return {"message": "highlight successfully deleted"}

    return [list_v1_highlights, add_v1_highlight, change_v1_highlight, delete_v1_highlight]
