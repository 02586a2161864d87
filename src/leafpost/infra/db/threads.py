"""Threads for calls that block, with all the bookkeeping on the event loop.

The standard executor costs more than a short query, and gives a call to the thread that has been idle
longest, whose connection is the coldest.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from leafpost.infra.db.errors import DatabaseUnavailableError

T = TypeVar("T")


class _Call(NamedTuple):
    answer: asyncio.Future[Any]
    work: Callable[..., Any]
    arguments: tuple[Any, ...]


_Inbox = SimpleQueue[_Call | None]


class Threads:
    def __init__(self, most: int, name: str) -> None:
        self._most = most
        self._name = name
        self._loop = asyncio.get_running_loop()
        self._started = 0
        self._idle: list[_Inbox] = []
        self._waiting: deque[_Call] = deque()
        self._is_closed = False
        self._one_finished = asyncio.Event()

    def run(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Calls start in order. One whose answer is cancelled or settled before that never does."""
        if self._is_closed:
            raise DatabaseUnavailableError
        answer: asyncio.Future[T] = self._loop.create_future()
        self._waiting.append(_Call(answer, work, arguments))
        self._hand_out()
        return answer

    async def close(self) -> None:
        """Once the calls that were made have ended."""
        self._is_closed = True
        while len(self._idle) < self._started:
            self._one_finished.clear()
            await self._one_finished.wait()
        for inbox in self._idle:
            inbox.put(None)

    def _hand_out(self) -> None:
        while self._waiting and (self._idle or self._started < self._most):
            if not (call := self._waiting.popleft()).answer.done():
                (self._idle.pop() if self._idle else self._start()).put(call)

    def _start(self) -> _Inbox:
        inbox = _Inbox()
        threading.Thread(target=self._serve, args=(inbox,), name=self._name, daemon=True).start()
        self._started += 1
        return inbox

    def _serve(self, inbox: _Inbox) -> None:
        while call := inbox.get():
            self._loop.call_soon_threadsafe(self._finish, inbox, call.answer, *_outcome(call))
            del call  # Or an idle thread would keep the answer in memory.

    def _finish(
        self, inbox: _Inbox, answer: asyncio.Future[Any], result: Any, error: Exception | None
    ) -> None:
        self._idle.append(inbox)
        self._hand_out()
        self._one_finished.set()
        if answer.done():
            return
        if error:
            answer.set_exception(error)
        else:
            answer.set_result(result)


def _outcome(call: _Call) -> tuple[Any, Exception | None]:
    try:
        return call.work(*call.arguments), None
    except StopIteration as error:  # A future refuses it.
        return None, RuntimeError(f"A call raised {error!r}.")
    except Exception as error:
        return None, error
