"""Moving out."""

import re
from urllib.parse import quote

from litestar import get
from litestar.params import FromQuery
from litestar.response import Stream

from leafpost.features.catalogue import Features
from leafpost.features.transfer.exports.exports import Download, Shelf
from leafpost.web.dialect import Routes
from leafpost.web.request import QueryId, Request

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]+')


def export_routes(features: Features) -> Routes:
    exports = features.exports

    @get("/api/exports/full", media_type="application/zip")
    async def export_everything(request: Request) -> Stream:
        """All that you have, but for passwords. `POST /api/imports` reads it back."""
        return attachment(await exports.full(request.user_id))

    @get("/api/exports/csv", media_type="text/csv")
    async def export_csv(request: Request) -> Stream:
        """Your saved and archived pages."""
        return attachment(await exports.csv(request.user_id))

    @get("/api/exports/bookmarks", media_type="text/html")
    async def export_bookmarks(request: Request) -> Stream:
        """Your saved and archived pages, as a Netscape bookmark file."""
        return attachment(await exports.bookmarks(request.user_id))

    @get("/api/exports/epub", media_type="application/epub+zip")
    async def export_epub(
        request: Request,
        article_id: QueryId = None,
        label_id: QueryId = None,
        filter: FromQuery[Shelf | None] = None,  # noqa: A002
    ) -> Stream:
        """A book of one article, or of a label or a list. With no parameter, it is of the saved pages."""
        return attachment(
            await exports.epub(request.user_id, article_id=article_id, label_id=label_id, shelf=filter)
        )

    return [export_everything, export_csv, export_bookmarks, export_epub]


def attachment(download: Download) -> Stream:
    name = _NOT_IN_A_NAME.sub("_", download.name)
    plain = re.sub(r"[^\w .-]+", "_", name, flags=re.ASCII)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Stream(
        download.parts, media_type=download.media_type, headers={"Content-Disposition": disposition}
    )
