"""Timing one route, and checking each of its answers."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import httpx

from bench.harness.figures import INTERACTIVE

if TYPE_CHECKING:
    from bench.harness.run import Run

TURNS = 40
_LEAST_TURNS, _ENOUGH_SECONDS = 5, 4


def some(value: Any) -> bool:
    return bool(value)


def exactly(size: int, each: Any = some) -> Callable[[list], bool]:
    return lambda values: len(values) == size and all(matches(value, each) for value in values)


def matches(value: Any, expected: Any) -> bool:
    """A dictionary expects some of the keys, a function a true result, and a text a part of the text."""
    if callable(expected):
        return bool(expected(value))
    if isinstance(expected, dict):
        return isinstance(value, dict) and all(
            key in value and matches(value[key], part) for key, part in expected.items()
        )
    if expected and isinstance(expected, str | bytes):
        return isinstance(value, type(expected)) and expected in value
    return value == expected


def body_of(answer: httpx.Response) -> Any:
    """JSON, without the `data` around it if that is all; else text; else bytes; else None."""
    kind = answer.headers.get("content-type", "")
    if not answer.content:
        return None
    if "json" in kind:
        body = answer.json()
        return body["data"] if isinstance(body, dict) and body.keys() == {"data"} else body
    return answer.text if kind.startswith("text/") or "xml" in kind else answer.content


class Calls:
    def __init__(self, run: "Run", client: httpx.Client) -> None:
        self._run, self._client = run, client

    def __call__(
        self,
        route: str,
        expected: Any,
        *,
        each: Iterable | None = None,
        within: float | None = INTERACTIVE,
        how: str = "",
        is_page: bool = False,
        **request: Any,
    ) -> list:
        """Sends `route`, such as "GET /api/feeds/{}", once for `each` value, and returns the bodies.

        The value fills the braces, and is given to those of httpx's arguments that are functions.
        Without `each`, the values count from 0, and a slow route is asked less often.
        """
        method, path = route.split(" ", 1)
        name = f"{method} {self._client.base_url.path.rstrip('/')}{path}" + (how and f", {how}")
        waits, bodies = [], []
        with self._run.reaching():
            for value in range(TURNS) if each is None else each:
                if each is None and len(waits) >= _LEAST_TURNS and sum(waits) > _ENOUGH_SECONDS * 1_000:
                    break
                given = {key: part(value) if callable(part) else part for key, part in request.items()}
                started = time.perf_counter()
                answer = self._client.request(method, path.format(value), **given)
                waits.append((time.perf_counter() - started) * 1_000)
                bodies.append(body_of(answer))
                is_right = not answer.is_error and matches(bodies[-1], expected)
                assert is_right, f"{name} answered {answer.status_code} {answer.text[:300]}"
        self._run.add_waits(name, waits, within, is_page=is_page)
        return bodies


def ids_of(things: Iterable[dict], inside: str = "") -> list:
    return [(thing[inside] if inside else thing)["id"] for thing in things]
