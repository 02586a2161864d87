"""The routes and commands that no row has timed."""

from collections.abc import Iterator
from contextlib import suppress

import click
from litestar.exceptions import HTTPException

from leafpost.cli.main import main
from leafpost.web.app import route_table
from tests.support.routes import DIALECTS


def unreached_routes(requests: set[tuple[str, str]]) -> list[str]:
    """The spellings and methods that share a handler count as one route."""
    table, left = route_table(DIALECTS), {}
    for route in table.routes:
        for handler in route.route_handlers:
            if (methods := handler.http_methods - {"OPTIONS"}) and not route.path.startswith("/unserved"):
                left.setdefault(handler.fn.__code__, f"{min(methods)} {route.path_format}")
    for method, path in requests:
        with suppress(HTTPException):  # The web app's files, and forms, are not in the table.
            left.pop(table.asgi_router.handle_routing(path.rstrip("/"), method)[1].fn.__code__, None)
    return sorted(left.values())


def unreached_commands(ran: set[tuple[str, ...]]) -> list[str]:
    return [
        " ".join(("leafpost", *words))
        for words in _commands(main)
        if not any(each[: len(words)] == words for each in ran)
    ]


def _commands(command: click.Command, *words: str) -> Iterator[tuple[str, ...]]:
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _commands(inner, *words, name)
    else:
        yield words
