"""Another user, who reads and marks while a bulk job runs.

It is a process of its own, so that it never waits for the benchmark's publishers or downloads.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

from tests.support.client import Client

_EVERY_SECONDS = 0.025


class Neighbour:
    def __init__(self, signed_in: Client) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        article_id = signed_in.articles()[0]["id"]
        session = str(signed_in.base_url), dict(signed_in.cookies), signed_in.headers["X-CSRF-Token"]
        self._process = context.Process(target=_serve, args=(theirs, article_id, *session), daemon=True)
        self._process.start()
        theirs.close()
        self._pipe.recv()

    @contextmanager
    def busy(self) -> Iterator[dict[str, list[float]]]:
        """Afterwards the dictionary has the milliseconds that "reads" and "marks" waited."""
        waits = {}
        self._pipe.send("start")
        try:
            yield waits
        finally:
            self._pipe.send("stop")
            answer = self._pipe.recv()
        assert isinstance(answer, dict), f"The neighbour was refused: {answer}"
        waits.update(answer)

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe, article_id: int, origin: str, cookies: dict[str, str], csrf_token: str) -> None:
    reading, marking = (Client(origin, cookies=cookies, headers={"X-CSRF-Token": csrf_token}) for _ in "rm")

    def read(turn: int) -> None:
        assert reading.data("/api/counts" if turn % 2 else "/api/articles")

    def mark(turn: int) -> None:
        marks = {"is_favorite": bool(turn % 2)}
        assert marks.items() <= marking.data(f"/api/articles/{article_id}", "PATCH", marks).items()

    pipe.send("ready")
    while pipe.recv():
        with ThreadPoolExecutor() as pool:
            work = {"reads": pool.submit(_waits, read, pipe), "marks": pool.submit(_waits, mark, pipe)}
        pipe.recv()
        errors = [repr(each.exception()) for each in work.values() if each.exception()]
        pipe.send(errors or {name: each.result() for name, each in work.items()})


def _waits(ask: Callable[[int], None], pipe) -> list[float]:
    waits = []
    for turn in count():
        started = time.perf_counter()
        ask(turn)
        took = time.perf_counter() - started
        # The requests that a stall held back count too, or a stall of a minute would be one slow request.
        waits += [(took - n * _EVERY_SECONDS) * 1_000 for n in range(int(took / _EVERY_SECONDS) + 1)]
        if pipe.poll(max(_EVERY_SECONDS - took, 0)):
            break
    return waits
