"""A request's query string and form body as one, with repeated keys kept."""

import io
from collections.abc import Iterator

import multipart
from yarl import query_to_pairs

from leafpost.domain.errors import MalformedError, TooLargeError
from leafpost.domain.limits import REQUEST_BYTES, in_words
from leafpost.web.visit import Visit

# 10,000 ids, and room for the rest.
_MOST_FIELDS = 10_010


class Parameters:
    def __init__(self, pairs: list[tuple[str, str]]) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in pairs:
            self._values.setdefault(name, []).append(value)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def all(self, name: str, most: int = _MOST_FIELDS) -> list[str]:
        values = self._values.get(name, [])
        if len(values) > most:
            raise MalformedError(f"{name} may be given at most {most:,} times.")
        return values

    def text(self, name: str) -> str:
        """The last value, which is the body's if both have one."""
        return self._values.get(name, [""])[-1]

    def number(self, name: str) -> int | None:
        """None if it is absent or empty."""
        return whole_number(value, name) if (value := self.text(name).strip()) else None


def whole_number(text: str, name: str) -> int:
    """Some clients write a time with decimals."""
    digits = text.partition(".")[0]
    if not (digits.isascii() and digits.removeprefix("-").isdigit() and len(digits) <= 25):
        raise MalformedError(f"{name} must be a whole number.")
    return int(digits)


async def parameters_of(visit: Visit, limit: int = REQUEST_BYTES) -> Parameters:
    if visit.parameters is None:
        content_type, options = multipart.parse_options_header(visit.header(b"content-type"))
        try:
            pairs = _pairs(visit.query)
            if content_type == "multipart/form-data":
                body = io.BytesIO(await body_of(visit, limit))
                parts = multipart.MultipartParser(
                    body,
                    options.get("boundary", ""),
                    part_limit=_MOST_FIELDS,
                    spool_limit=limit,
                    memory_limit=limit,
                )
                pairs += [(part.name or "", part.value) for part in parts]
            elif visit.is_write and not content_type.endswith("json"):
                pairs += _pairs(await body_of(visit, limit))
        except (ValueError, LookupError) as error:
            raise MalformedError(
                f"The form cannot be read, or has more than {_MOST_FIELDS:,} fields."
            ) from error
        visit.parameters = Parameters(pairs)
    assert isinstance(visit.parameters, Parameters)
    return visit.parameters


async def body_of(visit: Visit, limit: int) -> bytes:
    """Dialects read it themselves, because the body may be what signs the request in."""
    body, has_more = bytearray(), True
    while has_more:
        message = await visit.receive()
        if message["type"] == "http.disconnect":
            raise MalformedError("The client went away.")
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > limit:
            raise TooLargeError(f"This request may be at most {in_words(limit)}.")
    whole = bytes(body)

    async def replay() -> dict[str, object]:
        return {"type": "http.request", "body": whole}

    # A second reader would otherwise wait for ever.
    visit.receive = replay
    return whole


def _pairs(encoded: bytes) -> list[tuple[str, str]]:
    return query_to_pairs(encoded.decode(errors="replace"), max_fields=_MOST_FIELDS)
