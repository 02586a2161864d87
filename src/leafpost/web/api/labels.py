from typing import Annotated

from litestar import delete, get, patch, post, put
from litestar.params import JSONBody
from msgspec import UNSET, Meta, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.library.labels import Label
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Id, PathId, Request, given


class NewLabel(Body):
    name: str
    color: str | None = None
    description: str = ""


class LabelChange(Body):
    name: str | UnsetType = UNSET
    color: str | UnsetType = UNSET
    description: str | UnsetType = UNSET


class LabelMerge(Body):
    into_id: Id


class LabelOrder(Body):
    ids: Annotated[list[Id], Meta(min_length=1)]


def label_routes(features: Features) -> Routes:
    labels = features.labels

    @get("/api/labels")
    async def list_labels(request: Request) -> Data[list[Label]]:
        return Data(await labels.of_user(request.user_id))

    @post("/api/labels")
    async def create_label(request: Request, data: JSONBody[NewLabel]) -> Data[Label]:
        return Data(await labels.create(request.user_id, data.name, data.color, data.description))

    @patch("/api/labels/{label_id:int}")
    async def change_label(request: Request, label_id: PathId, data: JSONBody[LabelChange]) -> Data[Label]:
        return Data(
            await labels.edit(
                request.user_id, label_id, given(data.name), given(data.color), given(data.description)
            )
        )

    @delete("/api/labels/{label_id:int}")
    async def delete_label(request: Request, label_id: PathId) -> None:
        """Its articles stay."""
        await labels.delete(request.user_id, label_id)

    @post("/api/labels/{label_id:int}/merge", status_code=200)
    async def merge_label(request: Request, label_id: PathId, data: JSONBody[LabelMerge]) -> Data[Label]:
        """Its articles get the other label, and it is deleted."""
        await labels.delete(request.user_id, label_id, into_id=data.into_id)
        return Data(await labels.get(request.user_id, data.into_id))

    @put("/api/labels/order")
    async def order_labels(request: Request, data: JSONBody[LabelOrder]) -> Data[list[Label]]:
        await labels.reorder(request.user_id, data.ids)
        return Data(await labels.of_user(request.user_id))

    return [list_labels, create_label, change_label, delete_label, merge_label, order_labels]
