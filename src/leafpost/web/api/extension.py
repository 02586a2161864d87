"""The browser extension, for download."""

import asyncio
import io
import zipfile
from importlib.resources import files

from litestar import Response, get

from leafpost.web.dialect import Routes


def extension_routes() -> Routes:
    @get("/api/extension", media_type="application/zip")
    async def download_extension() -> Response[bytes]:
        headers = {"Content-Disposition": 'attachment; filename="leafpost-extension.zip"'}
        return Response(await asyncio.to_thread(_packed), media_type="application/zip", headers=headers)

    return [download_extension]


def _packed() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in (files("leafpost.web") / "extension").iterdir():
            archive.writestr(file.name, file.read_bytes())
    return buffer.getvalue()
