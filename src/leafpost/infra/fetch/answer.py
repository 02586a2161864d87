from msgspec import Struct


class Answer(Struct, frozen=True):
    """A 2xx or a 304. Its addresses carry no user name, password or fragment."""

    status: int
    url: str
    # The furthest address reached by 301 and 308 alone, and never from https to http.
    permanent_url: str | None
    body: bytes
    content_type: str | None
    # Validators hold one character for each byte that was sent, so that they go back unchanged.
    etag: str | None
    last_modified: str | None
    fresh_seconds: int | None
    # Some hop went to another scheme, host or port than the one asked for, and so without credentials.
    left_origin: bool
    # Its Link headers, joined by commas.
    links: str
