"""The security headers of every answer."""

from leafpost.web.visit import Visit

Headers = list[tuple[bytes, bytes]]

_POLICY = (
    "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "media-src 'self' https: http:; font-src 'self'; connect-src 'self'; "
    "frame-src https://www.youtube-nocookie.com https://player.vimeo.com; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)
UNLESS_SET = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"referrer-policy": b"strict-origin-when-cross-origin",
    b"cache-control": b"no-store",
}


def completed(own: Headers, visit: Visit, hsts_max_age: int) -> Headers:
    names = {name for name, _ in own}
    headers = [
        *own,
        *visit.more_headers,
        *(header for header in UNLESS_SET.items() if header[0] not in names),
    ]
    # Only over HTTPS: on a plain address in a home network it would lock people out for a year.
    if visit.is_https and hsts_max_age:
        headers.append((b"strict-transport-security", b"max-age=%d" % hsts_max_age))
    if visit.header(b"authorization"):
        headers.append((b"vary", b"Authorization"))
    headers += ((b"set-cookie", cookie) for cookie in visit.new_cookies.values())
    return headers
