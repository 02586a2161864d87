from litestar import delete, get, patch, post
from litestar.params import JSONBody

from leafpost.features.catalogue import Features
from leafpost.features.feeds.categories import Category
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request


class CategoryName(Body):
    name: str


def category_routes(features: Features) -> Routes:
    categories = features.categories

    @get("/api/categories")
    async def list_categories(request: Request) -> Data[list[Category]]:
        return Data(await categories.of_user(request.user_id))

    @post("/api/categories")
    async def create_category(request: Request, data: JSONBody[CategoryName]) -> Data[Category]:
        return Data(await categories.create(request.user_id, data.name))

    @patch("/api/categories/{category_id:int}")
    async def rename_category(
        request: Request, category_id: PathId, data: JSONBody[CategoryName]
    ) -> Data[Category]:
        return Data(await categories.rename(request.user_id, category_id, data.name))

    @delete("/api/categories/{category_id:int}")
    async def delete_category(request: Request, category_id: PathId) -> None:
        """Its feeds stay, in no category."""
        await categories.delete(request.user_id, category_id)

    return [list_categories, create_category, rename_category, delete_category]
