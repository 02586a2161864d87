"""One of the APIs: its addresses, its way of signing in and its shape of error."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from litestar import Response
from litestar.handlers import HTTPRouteHandler

from leafpost.domain.errors import LeafpostError
from leafpost.web.visit import Visit

Routes = Sequence[HTTPRouteHandler]


class Dialect(ABC):
    prefixes: ClassVar[tuple[str, ...]]
    public: ClassVar[frozenset[tuple[str, str]]]
    """Methods and paths that need no user. Every other path under the prefixes does."""
    headers: ClassVar[tuple[tuple[bytes, bytes], ...]] = ()
    """For every answer."""
    paths: frozenset[str] = frozenset()
    """Whole paths, whose writes come here whatever prefix they lie under."""
    has_general_rate_limit: ClassVar[bool] = True

    @abstractmethod
    def routes(self) -> Routes: ...

    def route_path(self, path: str) -> str:
        """The one spelling under which a path is routed."""
        return path

    def is_public(self, visit: Visit) -> bool:
        return (visit.method, visit.path.rstrip("/")) in self.public

    @abstractmethod
    async def identify(self, visit: Visit) -> None:
        """Set `visit.caller` if the request proves who sent it."""

    def check_forgery(self, visit: Visit) -> None:  # noqa: B027
        """Refuse a write that another site could have made the browser send."""

    @abstractmethod
    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]: ...

    def close(self) -> None:  # noqa: B027
        """End answers that would otherwise go on for ever."""
