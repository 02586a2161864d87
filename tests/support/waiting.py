import asyncio


async def until(check):
    """`eventually` for tests on the event loop. `check` returns an awaitable."""
    async with asyncio.timeout(30):
        while not (result := await check()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return result
