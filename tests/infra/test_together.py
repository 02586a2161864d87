import asyncio

import pytest

from leafpost.infra.together import Together

pytestmark = pytest.mark.anyio


async def test_questions_that_wait_together_share_a_call_and_its_failure():
    calls, go = [], asyncio.Event()

    async def answer_all(questions):
        calls.append(questions)
        await go.wait()
        return [10 // question for question in questions]

    together = Together(answer_all)
    first = [together.ask(1), together.ask(2), together.ask(5)]
    first[1].cancel()
    await asyncio.sleep(0)
    second = [together.ask(0), together.ask(1)]
    go.set()

    assert (await first[0], await first[2]) == (10, 2)
    assert {type(each) for each in await asyncio.gather(*second, return_exceptions=True)} == {
        ZeroDivisionError
    }
    assert await together.ask(10) == 1
    assert calls == [[1, 2, 5], [0, 1], [10]]
