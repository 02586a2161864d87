import hashlib
import re
from typing import Any

from litestar import Response, route

from leafpost.domain.errors import LeafpostError
from leafpost.features.accounts.sign_in import network_of
from leafpost.features.sharing.public import START, NothingSharedError, Place, PublicShares, SharedLabel
from leafpost.features.sharing.shares import Addresses
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.shared.documents import Documents
from leafpost.web.dialects.shared.words import words_for
from leafpost.web.errors import headers_of, status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_METHODS = ("GET", "HEAD")
_READ: dict[str, Any] = {"http_method": list(_METHODS), "include_in_schema": False}
_PLACE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")
_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex, nofollow",
    # No cache may answer for a share that has been revoked.
    "cache-control": "private, no-cache",
}


class SharedLabels(Dialect):
    prefixes = (f"{Addresses.PAGE}/",)
    public = frozenset((method, path) for method in _METHODS for path in (Addresses.PAGE, Addresses.FEED))

    def __init__(self, shares: PublicShares) -> None:
        self._shares = shares
        self._documents = Documents()

    def routes(self) -> Routes:
        @route(Addresses.PAGE, **_READ)
        async def shared_page(request: Request) -> Response[bytes]:
            before = _place(request)
            label, addresses = await self._visit(request, before)
            words = words_for(label.language, request.visit.header(b"accept-language"))
            page = self._documents.page(label, addresses, words, is_first=before == START)
            return _unless_unchanged(request.visit, page, "text/html")

        @route(Addresses.FEED, **_READ)
        async def shared_feed(request: Request) -> Response[bytes]:
            feed = self._documents.feed(*await self._visit(request, START))
            return _unless_unchanged(request.visit, feed, "application/atom+xml; charset=utf-8")

        return [shared_page, shared_feed]

    def is_public(self, visit: Visit) -> bool:
        """Nobody signs in here, so a mistyped address is a 404."""
        return True

    async def identify(self, visit: Visit) -> None:
        """The token in the address is all that it takes."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status = status_of(error)
        page = self._documents.failure(words_for("auto", visit.header(b"accept-language")), status)
        return Response(
            page, status_code=status, media_type="text/html", headers=_HEADERS | headers_of(error)
        )

    async def _visit(self, request: Request, before: Place) -> tuple[SharedLabel, Addresses]:
        token, visit = str(request.query_params.get("token", "")), request.visit
        label = await self._shares.visit(token, network_of(visit.address), before)
        return label, Addresses(visit.origin, token)


def _place(request: Request) -> Place:
    if "before" not in request.query_params:
        return START
    if not (found := _PLACE.fullmatch(request.query_params["before"])):
        raise NothingSharedError
    return Place(int(found[1]), int(found[2]))


def _unless_unchanged(visit: Visit, body: bytes, media_type: str) -> Response[bytes]:
    """By ETag alone: no date tells when an article was taken off or withheld."""
    tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    headers = _HEADERS | {"etag": f"W/{tag}"}
    if tag in visit.header(b"if-none-match"):
        return Response(b"", status_code=304, headers=headers)
    return Response(body, media_type=media_type, headers=headers)
