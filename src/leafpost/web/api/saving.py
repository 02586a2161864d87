"""Saving pages, and what is stored with them."""

from typing import Annotated

from litestar import Response, delete, get, post
from litestar.openapi import ResponseSpec
from litestar.params import JSONBody
from msgspec import Meta

from leafpost.domain.limits import PAGE_BYTES, REQUEST_BYTES
from leafpost.features.catalogue import Features
from leafpost.features.library.values import FullArticle
from leafpost.features.saving.saving import NewSave
from leafpost.web.api.envelopes import Data
from leafpost.web.api.images import with_proxied_images
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request

LabelNames = Annotated[list[str], Meta(max_length=100)]

# JSON may spell a page out at twice its size.
WITH_A_PAGE = 2 * PAGE_BYTES + REQUEST_BYTES
_ALREADY_HAD = {
    200: ResponseSpec(Data[FullArticle], generate_examples=False, description="You already had it")
}


class NewArticle(Body):
    url: str
    title: str | None = None
    labels: LabelNames = []  # noqa: RUF012
    html: str | None = None


def saving_routes(features: Features) -> Routes:
    async def then_fetch(user_id: int, article_id: int) -> Data[FullArticle]:
        article = await features.lists.article(user_id, article_id)
        await features.fetching.fetch_now(article_id)
        return Data(with_proxied_images(features.images, article))

    @post("/api/articles", request_max_body_size=WITH_A_PAGE, responses=_ALREADY_HAD)
    async def save_page(request: Request, data: JSONBody[NewArticle]) -> Response[Data[FullArticle]]:
        """Answers at once, and fetches afterwards. `html` is your browser's copy, and stays yours."""
        saved = await features.saving.save(
            request.user_id, NewSave(data.url, data.title, data.labels, data.html)
        )
        return Response(await then_fetch(request.user_id, saved.id), status_code=201 if saved.is_new else 200)

    @post("/api/articles/{article_id:int}/fetch", status_code=202)
    async def fetch_page(request: Request, article_id: PathId) -> Data[FullArticle]:
        """Fetch the full page, or fetch it again. A copy with much more text is kept."""
        await features.saving.fetch_again(request.user_id, article_id)
        return await then_fetch(request.user_id, article_id)

    @delete("/api/articles/{article_id:int}")
    async def remove_article(request: Request, article_id: PathId) -> None:
        """Deletes a page that was saved by hand, and un-saves a feed's item."""
        await features.changes.remove(request.user_id, article_id)

    @get("/api/articles/{article_id:int}/file", media_type="application/pdf")
    async def get_article_file(request: Request, article_id: PathId) -> Response[bytes]:
        """The stored PDF of an article whose `kind` is `pdf`."""
        file = await features.lists.file(request.user_id, article_id)
        headers = {"Content-Disposition": f'attachment; filename="article-{article_id}.pdf"'}
        return Response(file.data, media_type="application/pdf", headers=headers)

    return [save_page, fetch_page, remove_article, get_article_file]
