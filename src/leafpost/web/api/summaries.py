from litestar import delete, get, post

from leafpost.features.catalogue import Features
from leafpost.features.summaries.summaries import SummaryService, SummaryState
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import PathId, Request

_SUMMARY = "/api/articles/{article_id:int}/summary"


def summary_routes(features: Features) -> Routes:
    summaries = features.summaries

    @get("/api/summaries/service")
    async def get_summary_service() -> Data[SummaryService]:
        """The model that the operator has named, and how its latest request went."""
        return Data(await summaries.service())

    @get(_SUMMARY)
    async def get_summary(request: Request, article_id: PathId) -> Data[SummaryState]:
        return Data(await summaries.get(request.user_id, article_id))

    @post(_SUMMARY, status_code=202)
    async def ask_for_summary(request: Request, article_id: PathId) -> Data[SummaryState]:
        """Have one written, or written again. GET says when it is there."""
        await summaries.ask(request.user_id, article_id)
        return Data(await summaries.get(request.user_id, article_id))

    @delete(f"{_SUMMARY}/request")
    async def call_off_summary(request: Request, article_id: PathId) -> None:
        """Stop waiting, or dismiss a failure. An earlier summary stays."""
        await summaries.remove(request.user_id, article_id, keeps_stored=True)

    @delete(_SUMMARY)
    async def remove_summary(request: Request, article_id: PathId) -> None:
        await summaries.remove(request.user_id, article_id)

    return [get_summary_service, get_summary, ask_for_summary, call_off_summary, remove_summary]
