from litestar import delete, get, patch, post
from litestar.params import JSONBody
from msgspec import UNSET, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.library.values import Filter, SearchOrder, Selection
from leafpost.features.rules.values import SavedSearch
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Id, PathId, Request, given


class NewSearch(Body):
    q: str
    name: str | None = None
    filter: Filter = "all"
    order: SearchOrder = "newest"
    feed_id: Id | None = None
    category_id: Id | None = None
    label_id: Id | None = None


class SearchChange(Body):
    name: str | UnsetType = UNSET
    q: str | UnsetType = UNSET
    filter: Filter | UnsetType = UNSET
    order: SearchOrder | UnsetType = UNSET


def search_routes(features: Features) -> Routes:
    searches = features.saved_searches

    @get("/api/searches")
    async def list_searches(request: Request) -> Data[list[SavedSearch]]:
        """In order of name. Give one's parameters to /api/search to run it."""
        return Data(await searches.of_user(request.user_id))

    @post("/api/searches")
    async def create_search(request: Request, data: JSONBody[NewSearch]) -> Data[SavedSearch]:
        selection = Selection(data.filter, data.feed_id, data.category_id, label_id=data.label_id)
        return Data(await searches.create(request.user_id, data.name, data.q, selection, data.order))

    @patch("/api/searches/{search_id:int}")
    async def change_search(
        request: Request, search_id: PathId, data: JSONBody[SearchChange]
    ) -> Data[SavedSearch]:
        changes = given(data.name), given(data.q), given(data.filter), given(data.order)
        return Data(await searches.edit(request.user_id, search_id, *changes))

    @delete("/api/searches/{search_id:int}")
    async def delete_search(request: Request, search_id: PathId) -> None:
        await searches.delete(request.user_id, search_id)

    return [list_searches, create_search, change_search, delete_search]
