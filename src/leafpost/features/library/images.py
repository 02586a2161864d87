"""Publishers' images by way of this server, so that publishers don't see readers."""

import re
from urllib.parse import quote

from leafpost.domain.errors import NotFoundError, RemoteError
from leafpost.domain.limits import IMAGE_BYTES
from leafpost.features.library.files import kept_file
from leafpost.formats.images import image_type
from leafpost.formats.mail.addresses import MAIL_FILES
from leafpost.infra.crypto import Signer
from leafpost.infra.db import Database
from leafpost.infra.fetch import Fetcher, FetchError
from leafpost.infra.media import File

ACCEPT_IMAGES = "image/avif, image/webp, image/*, */*;q=0.1"
_PLAIN = re.compile(r"[\w.~:/-]*+", re.ASCII)


class ImageNotFoundError(NotFoundError):
    code = "IMAGE_NOT_FOUND"
    message = "There is no such image."


class ImageProxy:
    def __init__(self, db: Database, fetcher: Fetcher, signer: Signer) -> None:
        self._db = db
        self._fetcher = fetcher
        self._signer = signer

    def signed_query(self, url: str, purpose: str = "") -> str:
        """A signature for one purpose is no good for another."""
        # quote() is slow, and most addresses have only these two to escape.
        escaped = (
            url.replace(":", "%3A").replace("/", "%2F") if _PLAIN.fullmatch(url) else quote(url, safe="")
        )
        return f"url={escaped}&signature={self._signer.sign(f'{purpose}|{url}')}"

    def check_signature(self, url: str, signature: str, purpose: str = "") -> None:
        if not self._signer.verify(f"{purpose}|{url}", signature):
            raise ImageNotFoundError

    async def get(self, user_id: int, url: str | None) -> File:
        """The copy that is kept with a saved page or a newsletter of the user's, or else the publisher's."""
        if url is None:
            raise ImageNotFoundError
        return await self._db.scan(kept_file, user_id, url) or await self.fetch(url)

    async def fetch(self, url: str) -> File:
        if url.startswith(MAIL_FILES):
            raise ImageNotFoundError
        try:
            answer = await self._fetcher.get(url, limit=IMAGE_BYTES, accept=ACCEPT_IMAGES)
        except FetchError as error:
            if error.status in (404, 410):
                raise ImageNotFoundError from error
            raise
        content_type = image_type(answer.body)
        if content_type is None:
            raise RemoteError("The site sent something that is not an image.")
        return File(content_type, answer.body)
