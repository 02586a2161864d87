"""Website forms, for administrators."""

from litestar import delete, get, post
from litestar.params import FromQuery
from litestar.response import Stream
from msgspec import Struct

from leafpost.features.catalogue import Features
from leafpost.features.forms.submissions import FormCounts, Submission
from leafpost.formats.forms import FormType
from leafpost.infra.outbox import Status
from leafpost.web.api.admins import FOR_ADMINS
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.dialects.forms.snippet import snippet_of
from leafpost.web.request import PathId, QueryId, Request

_PAGE = 50


class FormSetup(Struct):
    type: FormType
    url: str
    to: list[str]
    allowed_origins: list[str]
    snippet: str


class WebsiteForm(Struct):
    name: str
    counts: FormCounts
    setup: FormSetup | None
    """Null for a form that has left the settings."""


class SubmissionPage(Struct):
    submissions: list[Submission]
    next_before_id: int | None


def form_routes(features: Features) -> Routes:
    submissions = features.submissions

    @get("/api/admin/forms", **FOR_ADMINS)
    async def list_forms(request: Request) -> Data[list[WebsiteForm]]:
        origin = request.visit.origin
        setups = {
            form.name: FormSetup(
                form.type,
                origin + form.path,
                form.recipients,
                list(form.allowed_origins),
                snippet_of(form, origin),
            )
            for form in features.intake.forms
        }
        return Data(
            [
                WebsiteForm(name, counts, setups.get(name))
                for name, counts in (await submissions.counts()).items()
            ]
        )

    @get("/api/admin/submissions", **FOR_ADMINS)
    async def list_submissions(
        form: FromQuery[str | None] = None, status: FromQuery[Status | None] = None, before_id: QueryId = None
    ) -> Data[SubmissionPage]:
        """Newest first, 50 at a time."""
        found = await submissions.page(form, status, before_id, _PAGE + 1)
        return Data(SubmissionPage(found[:_PAGE], found[_PAGE - 1].id if len(found) > _PAGE else None))

    @post("/api/admin/submissions/{submission_id:int}/retry", status_code=200, **FOR_ADMINS)
    async def retry_submission(submission_id: PathId) -> Data[Submission]:
        return Data(await submissions.retry(submission_id))

    @delete("/api/admin/submissions/{submission_id:int}", **FOR_ADMINS)
    async def delete_submission(submission_id: PathId) -> None:
        await submissions.delete(submission_id)

    @get("/api/admin/submissions/export", media_type="text/csv", **FOR_ADMINS)
    async def export_submissions(form: FromQuery[str | None] = None) -> Stream:
        await submissions.check_name(form)
        return Stream(submissions.as_csv(form), media_type="text/csv", headers=_saved_as("submissions"))

    @get("/api/admin/subscribers/export", media_type="text/csv", **FOR_ADMINS)
    async def export_subscribers(form: FromQuery[str]) -> Stream:
        await submissions.check_name(form)
        return Stream(
            submissions.subscribers_as_csv(form), media_type="text/csv", headers=_saved_as("subscribers")
        )

    return [
        list_forms,
        list_submissions,
        retry_submission,
        delete_submission,
        export_submissions,
        export_subscribers,
    ]


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="leafpost-{name}.csv"'}
