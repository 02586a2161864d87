"""Moving in."""

from collections.abc import AsyncIterator

from litestar import Response, post
from litestar.exceptions.http_exceptions import InternalServerException, RequestEntityTooLarge
from litestar.params import JSONBody
from multipart import MultipartError, MultipartSegment, PushMultipartParser

from leafpost.domain.errors import InvalidFieldError, MalformedError
from leafpost.domain.limits import EXPORT_BYTES
from leafpost.features.catalogue import Features
from leafpost.features.transfer.imports.imports import ExportTooLargeError
from leafpost.features.transfer.imports.miniflux_server import Login
from leafpost.infra.jobs import Job
from leafpost.web.api.envelopes import Data
from leafpost.web.api.refreshing import accepted
from leafpost.web.api.transfer import FORM_OVERHEAD, FileUpload
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Request

_MOST_FIELDS = 20


class MinifluxLogin(Body):
    url: str
    token: str | None = None
    username: str | None = None
    password: str | None = None


def import_routes(features: Features) -> Routes:
    @post(
        "/api/imports",
        status_code=202,
        request_max_body_size=EXPORT_BYTES + FORM_OVERHEAD,
        operation_class=FileUpload,
    )
    async def import_file(request: Request) -> Response[Data[Job]]:
        """Any export that we read, or OPML, known by its content. The file may also be the whole body."""
        return accepted(await features.imports.receive(request.user_id, _upload(request)))

    @post("/api/imports/miniflux", status_code=202)
    async def import_miniflux(request: Request, data: JSONBody[MinifluxLogin]) -> Response[Data[Job]]:
        """Pull feeds and entries from a Miniflux server, with an API key or a name and password."""
        login = Login(data.url, data.token, data.username, data.password)
        job, _ = await features.miniflux.start(request.user_id, login)
        return accepted(job)

    return [import_file, import_miniflux]


async def _upload(request: Request) -> AsyncIterator[bytes]:
    media_type, options = request.content_type
    body: AsyncIterator[bytes] = request.stream()
    if media_type == "multipart/form-data":
        body = _file_field(body, options.get("boundary", ""))
    try:
        async for data in body:
            yield data
    except RequestEntityTooLarge as error:
        raise ExportTooLargeError from error
    except MultipartError as error:
        raise MalformedError(f"The form cannot be read: {error}") from error
    except InternalServerException as error:
        raise MalformedError("The client went away.") from error


async def _file_field(body: AsyncIterator[bytes], boundary: str) -> AsyncIterator[bytes]:
    is_found = is_inside = False
    with PushMultipartParser(boundary, max_segment_count=_MOST_FIELDS) as parser:
        async for data in body:
            for part in parser.parse(data):
                if isinstance(part, MultipartSegment):
                    is_inside = part.name == "file"
                    if is_inside and is_found:
                        raise InvalidFieldError("file", "Send one file at a time.")
                    is_found |= is_inside
                elif part and is_inside:
                    yield bytes(part)
    if not is_found:
        raise InvalidFieldError("file", "Send the file in the field `file`.")
