"""The links in a digest's mail. A GET only shows a button, since mail scanners open every link."""

from typing import Any
from urllib.parse import parse_qs

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler

from leafpost.domain.errors import LeafpostError
from leafpost.features.digests.consent import PATHS, Answer, DigestLinkError
from leafpost.features.digests.digests import Digests
from leafpost.features.digests.wording import WORDING
from leafpost.features.modules.configs import Language
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.forms.pages import page
from leafpost.web.errors import status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit


class DigestLinks(Dialect):
    prefixes = tuple(f"{path}/" for path in PATHS.values())
    public = frozenset((method, path) for method in ("GET", "POST") for path in PATHS.values())

    def __init__(self, digests: Digests) -> None:
        self._digests = digests

    def routes(self) -> Routes:
        return [self._route(answer) for answer in PATHS]

    async def identify(self, visit: Visit) -> None:
        """The token in the link is all that it takes."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        language = _language(visit)
        words = WORDING[language]
        line = words.bad_link if isinstance(error, DigestLinkError) else error.message
        return page(words.failed, [line], status=status_of(error), language=language)

    def _route(self, answer: Answer) -> HTTPRouteHandler:
        @route(PATHS[answer], http_method=["GET", "POST"], status_code=200, include_in_schema=False)
        async def answer_about_digests(request: Request) -> Response[str]:
            token, language = str(request.query_params.get("token", "")), _language(request.visit)
            question = WORDING[language].questions[answer]
            if not request.visit.is_write:
                await self._digests.check_link(answer, token)
                return page(question.title, [], button=question.button, language=language)
            await self._digests.follow_link(answer, token)
            return page(question.done, [question.done_text], language=language)

        return answer_about_digests


def _language(visit: Visit) -> Language:
    asked = parse_qs(visit.query.decode("latin-1")).get("lang", ())
    return next((language for language in WORDING if language in asked), "en")
