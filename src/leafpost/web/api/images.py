"""Pictures, all served from here so that no publisher sees a reader."""

from functools import partial
from typing import TypeVar

from litestar import Response, get
from litestar.params import FromQuery

from leafpost.features.catalogue import Features
from leafpost.features.library.images import ImageProxy
from leafpost.features.library.values import Article, FullArticle
from leafpost.formats.html.stored import with_images
from leafpost.formats.mail.addresses import attachment_name, with_attachments
from leafpost.infra.media import File
from leafpost.web.dialect import Routes
from leafpost.web.request import PathId, Request

A = TypeVar("A", bound=Article)

FOR_A_MONTH = "private, max-age=2592000, immutable"
# An SVG opened in its own tab is a page, which must be able to do nothing.
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox; frame-ancestors 'none'"


def proxied(images: ImageProxy, url: str) -> str:
    return url if url.startswith("data:") else f"/api/images?{images.signed_query(url)}"


def with_proxied_images(images: ImageProxy, article: A) -> A:
    if article.image_url:
        article.image_url = proxied(images, article.image_url)
    if isinstance(article, FullArticle):
        rewrite = partial(proxied, images)
        article.content = with_attachments(with_images(article.content, rewrite), rewrite)
    return article


def image_routes(features: Features) -> Routes:
    @get("/api/images", media_type="image/*")
    async def get_image(request: Request, url: FromQuery[str], signature: FromQuery[str]) -> Response[bytes]:
        """The image proxy. Only addresses that this server has signed are fetched."""
        features.images.check_signature(url, signature)
        return image_response(await features.images.get(request.user_id, url), FOR_A_MONTH, url)

    @get("/api/feeds/{feed_id:int}/favicon", media_type="image/*")
    async def get_favicon(
        request: Request, feed_id: PathId, v: FromQuery[str | None] = None
    ) -> Response[bytes]:
        """With the version that `icon_url` gives, it may be cached."""
        return image_response(
            await features.icons.of_subscription(request.user_id, feed_id), FOR_A_MONTH if v else "no-store"
        )

    @get("/api/articles/{article_id:int}/image", media_type="image/*")
    async def get_article_image(request: Request, article_id: PathId) -> Response[bytes]:
        article = await features.lists.article(request.user_id, article_id)
        return image_response(await features.images.get(request.user_id, article.image_url), "no-store")

    return [get_image, get_favicon, get_article_image]


def image_response(file: File, cache_control: str, url: str = "") -> Response[bytes]:
    """What is no image came attached to a message, and is only ever downloaded."""
    headers = {"Cache-Control": cache_control, "Content-Security-Policy": _INERT}
    if not file.content_type.startswith("image/"):
        headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{attachment_name(url) or 'file'}"
    return Response(file.data, media_type=file.content_type, headers=headers)
