"""Pictures for apps that cannot sign in to fetch them. An address works only if this server signed it."""

from functools import partial
from typing import Any

import msgspec
from litestar import Response, get
from litestar.params import FromQuery

from leafpost.domain.errors import LeafpostError
from leafpost.features.catalogue import Features
from leafpost.features.library.images import ImageProxy
from leafpost.formats.bodies import html_of
from leafpost.formats.html.stored import with_images
from leafpost.formats.mail.addresses import MAIL_FILES, with_attachments
from leafpost.web.api.images import FOR_A_MONTH, image_response
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.settings import WebSettings
from leafpost.web.visit import Visit

_ICON, _IMAGE = "/pictures/icon", "/pictures/image"
_MAIL_FILES = MAIL_FILES.encode()


class Pictures(Dialect):
    prefixes = ("/pictures/",)
    public = frozenset({("GET", _ICON), ("GET", _IMAGE)})

    def __init__(self, features: Features, settings: WebSettings) -> None:
        self._features = features
        self._images: ImageProxy = features.images
        self._are_proxied = settings.proxies_images_for_apps

    def icon_url(self, visit: Visit, digest: str | None) -> str:
        return f"{visit.origin}{_ICON}?{self._images.signed_query(digest, 'icon')}" if digest else ""

    def image_url(self, visit: Visit, url: str) -> str:
        """The publisher's own address, if it has one, unless the operator has asked for the proxy."""
        if not self._serves(url):
            return url
        user_id = visit.signed_in().user.id
        return f"{visit.origin}{_IMAGE}?user={user_id}&{self._images.signed_query(url, f'user {user_id}')}"

    def content(self, visit: Visit, html: str) -> str:
        if self._are_proxied or MAIL_FILES in html:
            rewrite = partial(self.image_url, visit)
            return with_attachments(with_images(html, rewrite), rewrite)
        return html

    def json_content(self, visit: Visit, body: bytes) -> msgspec.Raw:
        """`content`, for a body that is a JSON string."""
        if self._are_proxied or _MAIL_FILES in body:
            body = msgspec.json.encode(self.content(visit, html_of(body)))
        return msgspec.Raw(body)

    def _serves(self, url: str) -> bool:
        return url.startswith("http" if self._are_proxied else MAIL_FILES)

    def routes(self) -> Routes:
        @get(_ICON, include_in_schema=False)
        async def get_public_icon(
            url: FromQuery[str] = "", signature: FromQuery[str] = ""
        ) -> Response[bytes]:
            self._images.check_signature(url, signature, "icon")
            return image_response(await self._features.icons.by_hash(url), FOR_A_MONTH)

        @get(_IMAGE, include_in_schema=False)
        async def get_public_image(
            user: FromQuery[int] = 0, url: FromQuery[str] = "", signature: FromQuery[str] = ""
        ) -> Response[bytes]:
            self._images.check_signature(url, signature if self._serves(url) else "", f"user {user}")
            return image_response(await self._images.get(user, url), FOR_A_MONTH, url)

        return [get_public_icon, get_public_image]

    async def identify(self, visit: Visit) -> None:
        """The signature is all that it takes."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        return Response(
            error.message, status_code=status_of(error), headers=headers_of(error), media_type="text/plain"
        )
