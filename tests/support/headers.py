SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; media-src 'self' https: http:; font-src 'self'; connect-src 'self'; "
        "frame-src https://www.youtube-nocookie.com https://player.vimeo.com; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "strict-origin-when-cross-origin",
}


def security_headers(answer):
    return {name: answer.headers.get(name) for name in SECURITY_HEADERS}
