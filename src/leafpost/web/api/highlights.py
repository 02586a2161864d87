from litestar import delete, get, patch, post
from litestar.params import FromQuery, JSONBody
from litestar.response import Stream
from msgspec import UNSET, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.highlights.listing import ListedHighlight
from leafpost.features.highlights.storing import NewHighlight
from leafpost.features.library.values import Highlight
from leafpost.web.api.articles import PageNumber, PerPage, paging_of
from leafpost.web.api.envelopes import Data, Page
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, QueryId, Request, given


class Passage(Body):
    quote: str
    prefix: str = ""
    suffix: str = ""
    note: str = ""
    color: str | None = None


class HighlightChange(Body):
    note: str | UnsetType = UNSET
    color: str | UnsetType = UNSET


def highlight_routes(features: Features) -> Routes:
    highlights, listed = features.highlights, features.highlight_list

    @post("/api/articles/{article_id:int}/highlights")
    async def add_highlight(request: Request, article_id: PathId, data: JSONBody[Passage]) -> Data[Highlight]:
        """`prefix` and `suffix` are the text around the quote. Sending it twice makes one highlight."""
        new = NewHighlight(data.quote, data.prefix, data.suffix, data.note, data.color)
        return Data(await highlights.add(request.user_id, article_id, new))

    @patch("/api/highlights/{highlight_id:int}")
    async def change_highlight(
        request: Request, highlight_id: PathId, data: JSONBody[HighlightChange]
    ) -> Data[Highlight]:
        return Data(await highlights.edit(request.user_id, highlight_id, given(data.note), given(data.color)))

    @delete("/api/highlights/{highlight_id:int}")
    async def delete_highlight(request: Request, highlight_id: PathId) -> None:
        await highlights.remove(request.user_id, highlight_id)

    @get("/api/highlights")
    async def list_highlights(
        request: Request,
        q: FromQuery[str] = "",
        article_id: QueryId = None,
        page: PageNumber = 1,
        per_page: PerPage = 25,
        cursor: FromQuery[str | None] = None,
    ) -> Page[ListedHighlight]:
        """Newest first. `q` searches quotes and notes."""
        return Page(*await listed.page(request.user_id, q, article_id, paging_of(page, per_page, cursor)))

    @get("/api/highlights/export", media_type="text/markdown")
    async def export_highlights(request: Request, article_id: QueryId = None) -> Stream:
        headers = {"Content-Disposition": 'attachment; filename="leafpost-highlights.md"'}
        return Stream(
            await listed.markdown(request.user_id, article_id), media_type="text/markdown", headers=headers
        )

    return [add_highlight, change_highlight, delete_highlight, list_highlights, export_highlights]
