"""Questions that are asked at about the same time, answered by one call."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Q = TypeVar("Q")
A = TypeVar("A")


class Together(Generic[Q, A]):
    """One call runs at a time, and takes all the questions that were asked before it began, in order."""

    def __init__(self, answer_all: Callable[[list[Q]], Awaitable[Sequence[A]]]) -> None:
        self._answer_all = answer_all
        self._waiting: list[tuple[Q, asyncio.Future[A]]] = []
        self._answering: asyncio.Task[None] | None = None

    def ask(self, question: Q) -> asyncio.Future[A]:
        """It is asked even if the answer is cancelled."""
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        if self._answering is None or self._answering.done():
            self._answering = asyncio.create_task(self._answer_waiting())
        return answer

    async def _answer_waiting(self) -> None:
        while self._waiting:
            asked, self._waiting = self._waiting, []
            try:
                values = await self._answer_all([question for question, _ in asked])
            except Exception as error:
                for _, answer in asked:
                    if not answer.done():
                        answer.set_exception(error)
            else:
                for (_, answer), value in zip(asked, values, strict=True):
                    if not answer.done():
                        answer.set_result(value)
