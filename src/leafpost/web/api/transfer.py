"""OPML in and out, and the jobs that people can watch."""

from typing import Any

from litestar import Response, get, post
from litestar.datastructures import UploadFile
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.openapi.spec import OpenAPIFormat, OpenAPIMediaType, OpenAPIType, Operation, RequestBody, Schema
from msgspec import Struct

from leafpost.domain.errors import InvalidFieldError, UnsupportedTypeError
from leafpost.domain.limits import KIB, OPML_BYTES, in_words
from leafpost.features.catalogue import Features
from leafpost.features.transfer.opml import ReportLine
from leafpost.formats.opml import OpmlTooLargeError
from leafpost.infra.jobs import Job
from leafpost.web.api.envelopes import Data
from leafpost.web.api.refreshing import AS_A_JOB, accepted
from leafpost.web.dialect import Routes
from leafpost.web.request import PathId, Request

FORM_OVERHEAD = 64 * KIB


class OpmlImported(Struct):
    imported: int
    duplicates: int
    failed: int
    categories_created: int


class FileUpload(Operation):
    """Describes a form that the route reads by itself, so as to name its own limit."""

    def __init__(self, **described: Any) -> None:
        file = Schema(type=OpenAPIType.STRING, format=OpenAPIFormat.BINARY)
        form = Schema(type=OpenAPIType.OBJECT, properties={"file": file}, required=["file"])
        body = RequestBody({"multipart/form-data": OpenAPIMediaType(schema=form)}, required=True)
        super().__init__(**described)
        self.request_body = body


def transfer_routes(features: Features) -> Routes:
    opml, jobs = features.opml, features.jobs

    @post(
        "/api/opml/import",
        status_code=200,
        responses=AS_A_JOB,
        request_max_body_size=OPML_BYTES + FORM_OVERHEAD,
        operation_class=FileUpload,
    )
    async def import_opml(request: Request) -> Response[Data[OpmlImported]]:
        """A feed that is only down for now counts as imported, and is tried again later."""
        job = await opml.import_list(
            request.user_id, await _uploaded(request), wait=not request.prefers_async
        )
        return Response(Data(OpmlImported(**job.result))) if job.result else accepted(job)

    @get("/api/opml/export", media_type="application/xml")
    async def export_opml(request: Request) -> Response[bytes]:
        headers = {"Content-Disposition": 'attachment; filename="leafpost-subscriptions.opml"'}
        return Response(
            await opml.export_list(request.user_id), media_type="application/xml", headers=headers
        )

    @get("/api/jobs")
    async def list_jobs(request: Request) -> Data[list[Job]]:
        """The latest imports and refreshes, newest first."""
        return Data(await jobs.latest(request.user_id))

    @get("/api/jobs/{job_id:int}")
    async def get_job(request: Request, job_id: PathId) -> Data[Job]:
        return Data(await jobs.get(request.user_id, job_id))

    @get("/api/jobs/{job_id:int}/report")
    async def get_job_report(request: Request, job_id: PathId) -> Data[list[ReportLine]]:
        return Data(await opml.report(request.user_id, job_id))

    return [import_opml, export_opml, list_jobs, get_job, get_job_report]


async def _uploaded(request: Request) -> bytes:
    if request.content_type[0] != "multipart/form-data":
        raise UnsupportedTypeError("Send the file as multipart/form-data, in the field `file`.")
    try:
        file = (await request.form()).get("file")
    except RequestEntityTooLarge as error:
        raise OpmlTooLargeError(f"An OPML file may be at most {in_words(OPML_BYTES)}.") from error
    if not isinstance(file, UploadFile):
        raise InvalidFieldError("file", "Send the file in the field `file`.")
    return await file.read()
