"""The request that routes receive."""

import asyncio
import codecs
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar, cast

import msgspec
from litestar import Request as LitestarRequest
from litestar.params import PathParameter, QueryParameter
from msgspec import UNSET, Meta, Struct, UnsetType

from leafpost.domain.errors import MalformedError, UnsupportedTypeError
from leafpost.domain.validation import field_error
from leafpost.web.visit import Visit

T = TypeVar("T")

LARGEST_ID = 2**63 - 1
Id = Annotated[int, Meta(ge=1, le=LARGEST_ID)]
PathId = Annotated[int, PathParameter(ge=1, le=LARGEST_ID)]
QueryId = Annotated[int | None, QueryParameter(ge=1, le=LARGEST_ID)]

NOT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

_PATIENT_SECONDS = 0.05


class Body(Struct, forbid_unknown_fields=True):
    """The base of every JSON body that is written to us."""


def given(value: T | UnsetType) -> T | None:
    return None if value is UNSET else value


def decode_json(body: bytes, of: type[T]) -> T:
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(body, type=of)
    except msgspec.ValidationError:
        # msgspec stops at the first wrong value, but a body that is not JSON at all must say so.
        msgspec.json.decode(body, type=msgspec.Raw)
        raise


class Request(LitestarRequest[Any, Any, Any]):
    __slots__ = ()

    @property
    def visit(self) -> Visit:
        return cast(Visit, self.scope["visit"])  # type: ignore[typeddict-item]

    @property
    def user_id(self) -> int:
        return self.visit.signed_in().user.id

    @property
    def prefers_async(self) -> bool:
        return "respond-async" in self.visit.header(b"prefer").lower()

    async def json(self) -> Any:
        """The route's `data`, read strictly. Litestar's own conversion would take "1" for true."""
        if not self.content_type[0].endswith("json"):
            raise UnsupportedTypeError("Send the body as application/json.")
        field = self.route_handler.parsed_data_field
        try:
            return decode_json(await self.body(), field.annotation if field else object)
        except msgspec.ValidationError as error:
            raise field_error(error) from error
        except NOT_JSON as error:
            raise MalformedError(f"The body is not valid JSON: {error}.") from error

    async def unless_abandoned(self, work: Coroutine[Any, Any, T]) -> T:
        """Stop slow work whose client has gone, as a search box's does at every letter."""
        task = asyncio.create_task(work)
        watchers: list[asyncio.Task[None]] = []

        async def watch() -> None:
            while (await self.receive())["type"] != "http.disconnect":
                pass
            task.cancel()

        timer = asyncio.get_running_loop().call_later(
            _PATIENT_SECONDS, lambda: watchers.append(asyncio.create_task(watch()))
        )
        try:
            return await task
        except asyncio.CancelledError:
            if watchers and watchers[0].done():
                raise MalformedError("The client went away.") from None
            raise
        finally:
            timer.cancel()
            for watcher in watchers:
                watcher.cancel()
