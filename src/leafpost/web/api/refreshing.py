from typing import Literal

from litestar import Response, post
from litestar.openapi import ResponseSpec
from msgspec import UNSET, Struct, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.feeds.checking import Checked
from leafpost.infra.jobs import Job
from leafpost.web.api.envelopes import Data
from leafpost.web.api.feeds import Feed, shown
from leafpost.web.dialect import Routes
from leafpost.web.request import PathId, Request

AS_A_JOB = {202: ResponseSpec(Data[Job], generate_examples=False, description="With `Prefer: respond-async`")}


class Refreshed(Struct):
    feed: Feed
    imported_articles: int
    not_modified: bool


class RefreshError(Struct):
    code: str
    message: str


class RefreshResult(Struct):
    feed_id: int
    status: Literal["success", "error"]
    imported_articles: int | UnsetType = UNSET
    not_modified: bool | UnsetType = UNSET
    error: RefreshError | UnsetType = UNSET


class RefreshResults(Struct):
    results: list[RefreshResult]


def accepted(job: Job) -> Response:  # type: ignore[type-arg]
    headers = {"Location": f"/api/jobs/{job.id}", "Preference-Applied": "respond-async"}
    return Response(Data(job), status_code=202, headers=headers)


def refresh_routes(features: Features) -> Routes:
    refreshing = features.refreshing

    @post("/api/feeds/{feed_id:int}/refresh", status_code=200)
    async def refresh_feed(request: Request, feed_id: PathId) -> Data[Refreshed]:
        checked = await refreshing.refresh(request.user_id, feed_id)
        feed = shown(await features.subscriptions.get(request.user_id, feed_id), features.images)
        return Data(Refreshed(feed, checked.new_articles, checked.is_unchanged))

    @post("/api/feeds/refresh", status_code=200, responses=AS_A_JOB)
    async def refresh_feeds(request: Request) -> Response[Data[RefreshResults]]:
        if request.prefers_async:
            return accepted(await refreshing.start_refresh_all(request.user_id))
        results = await refreshing.refresh_all(request.user_id)
        return Response(Data(RefreshResults([_result(*pair) for pair in results.items()])))

    return [refresh_feed, refresh_feeds]


def _result(feed_id: int, checked: Checked) -> RefreshResult:
    if checked.error:
        return RefreshResult(feed_id, "error", error=RefreshError(checked.error.code, checked.error.message))
    return RefreshResult(feed_id, "success", checked.new_articles, checked.is_unchanged)
