"""gzip for whole answers. Litestar's own would compress on the event loop."""

import asyncio
import gzip

from leafpost.web.middleware.headers import Headers

# Also keeps the short answers that carry tokens out of reach of attacks that watch compressed sizes.
SMALLEST = 1_400
_ON_THE_LOOP = 32_000
_TEXTUAL = (b"application/json", b"application/xml", b"application/atom+xml", b"text/")


async def compressed(headers: Headers, body: bytes) -> tuple[Headers, bytes]:
    given = dict(headers)
    if b"content-encoding" in given or not given.get(b"content-type", b"").startswith(_TEXTUAL):
        return headers, body
    packed = (
        gzip.compress(body, 1)
        if len(body) < _ON_THE_LOOP
        else await asyncio.to_thread(gzip.compress, body, 1)
    )
    kept = [header for header in headers if header[0] != b"content-length"]
    added = [
        (b"content-encoding", b"gzip"),
        (b"content-length", b"%d" % len(packed)),
        (b"vary", b"Accept-Encoding"),
    ]
    return kept + added, packed
