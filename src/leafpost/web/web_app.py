"""The built web app. Any address that is not one of its files gets the page, which routes by itself."""

import asyncio
import gzip
import hashlib
import mimetypes
from functools import lru_cache
from pathlib import Path
from typing import Any

from leafpost.web.visit import Visit

BUILT = Path(__file__).parent / "static"

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
_BINARY_TYPES = {".woff2": "font/woff2", ".wasm": "application/wasm"}


class WebApp:
    def __init__(self, folder: Path = BUILT) -> None:
        self._folder = folder.resolve()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        status, headers, body = await asyncio.to_thread(self._answer, scope["visit"])
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        if status != 304:
            encoded.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    def _answer(self, visit: Visit) -> tuple[int, dict[str, str], bytes]:
        if visit.method not in ("GET", "HEAD"):
            return 405, {"allow": "GET, HEAD", "content-type": "text/plain"}, b"Method not allowed"
        file = self._find(visit.path)
        if file is None:
            return 404, {"content-type": "text/plain"}, b"Not found"
        is_packed = file.suffix in _TYPES and visit.accepts_gzip
        etag, body = _load(file, file.stat().st_mtime_ns, is_packed)
        # A file under /assets has the hash of its content in its name.
        is_hashed = file.is_relative_to(self._folder / "assets")
        cache = "public, max-age=31536000, immutable" if is_hashed else "no-cache"
        headers = {"etag": etag, "cache-control": cache, "vary": "Accept-Encoding"}
        if etag in visit.header(b"if-none-match"):
            return 304, headers, b""
        content_type = (_TYPES | _BINARY_TYPES).get(file.suffix) or mimetypes.guess_type(file)[0]
        headers["content-type"] = content_type or "application/octet-stream"
        return 200, headers | ({"content-encoding": "gzip"} if is_packed else {}), body

    def _find(self, path: str) -> Path | None:
        try:
            file = (self._folder / path.lstrip("/")).resolve()
            if file.is_relative_to(self._folder) and file.is_file():
                return file
        except (OSError, ValueError):
            return None
        is_a_file_name = "." in path.rpartition("/")[2]
        page = self._folder / "index.html"
        return page if page.is_file() and not is_a_file_name else None


@lru_cache(maxsize=128)
def _load(file: Path, _changed_at: int, is_packed: bool) -> tuple[str, bytes]:
    body = gzip.compress(file.read_bytes(), mtime=0) if is_packed else file.read_bytes()
    return f'"{hashlib.sha256(body).hexdigest()[:16]}"', body
