import uuid
from collections import Counter
from datetime import UTC, datetime

from litestar import Response, get, post
from msgspec import structs

from leafpost.domain.errors import InvalidError, MalformedError, NotFoundError, TooLargeError
from leafpost.domain.limits import OPML_BYTES, OPML_FEEDS, in_words
from leafpost.features.catalogue import Features
from leafpost.features.transfer.opml import OPML_IMPORT, ReportLine
from leafpost.infra.jobs import Job
from leafpost.web.dialect import Routes
from leafpost.web.dialects.parameters import body_of
from leafpost.web.dialects.v1.checks import HIDDEN, Shape, require, reworded
from leafpost.web.request import Request

_STATUSES = {"running": "running", "done": "completed", "failed": "interrupted"}
_OUTCOMES = {"imported": "imported", "unreachable": "imported", "duplicate": "skipped", "failed": "failed"}
_REASONS = {
    "INVALID_FEED": "not a valid RSS feed",
    "FEED_FETCH_FAILED": "could not be reached",
}


def opml_routes(features: Features) -> Routes:
    opml = features.opml

    async def shaped(request: Request, job: Job) -> Shape:
        results = [_result(line) for line in await opml.report(request.user_id, job.id)]
        outcomes = Counter(result["status"] for result in results)
        account = (await features.views.of(request.visit.signed_in())).user
        progress = {
            "id": uuid.uuid5(uuid.UUID(account.public_id), str(job.id)),
            "status": _STATUSES[job.status],
            "total": job.total,
            "processed": len(results),
            **{outcome: outcomes[outcome] for outcome in ("imported", "skipped", "failed")},
            "results": results,
            "created_at": job.created_at,
            "updated_at": job.finished_at or datetime.now(UTC).replace(microsecond=0),
            "finished_at": job.finished_at,
        }
        return {"import": progress}

    @post("/v1/opml/import", status_code=202, **HIDDEN)
    async def start_import(request: Request) -> Shape:
        try:
            data = await body_of(request.visit, OPML_BYTES)
        except TooLargeError as error:
            raise MalformedError(f"the file must not be larger than {in_words(OPML_BYTES)}") from error
        with reworded("file", {TooLargeError: f"must not contain more than {OPML_FEEDS} feeds"}):
            try:
                outlines = await opml.read_list(request.user_id, data)
            except InvalidError as error:
                is_too_deep = "deep" in error.message
                raise MalformedError(
                    "the file nests its folders too deeply"
                    if is_too_deep
                    else "the file could not be read as OPML"
                ) from error
        require(("file", outlines.feeds, "no feed was found in this file"))
        job = await opml.import_outlines(request.user_id, structs.replace(outlines, skipped=[]), wait=False)
        return await shaped(request, job)

    @get("/v1/opml/imports/latest", **HIDDEN)
    async def get_latest_import(request: Request) -> Shape:
        for job in await features.jobs.latest(request.user_id, OPML_IMPORT):
            return await shaped(request, job)
        raise NotFoundError

    @get("/v1/opml/export", **HIDDEN)
    async def export_v1_opml(request: Request) -> Response[bytes]:
        name = f"leafpost-subscriptions-{datetime.now(UTC):%Y-%m-%d}.opml"
        return Response(
            await opml.export_list(request.user_id),
            media_type="application/xml; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )

    return [start_import, get_latest_import, export_v1_opml]


def _result(line: ReportLine) -> Shape:
    status = _OUTCOMES[line.status]
    why = "already subscribed" if status == "skipped" else _REASONS.get(line.code or "", "import failed")
    reason = {} if status == "imported" else {"reason": why}
    return {"url": line.subject, **({"title": line.title} if line.title else {}), "status": status, **reason}
