"""A site on the test's own event loop, which can put any bytes on the wire."""

import asyncio
from contextlib import suppress

import pytest

from leafpost.infra.fetch import FetchError


def reply(status=200, body=b"", **headers):
    lines = [f"HTTP/1.1 {status} X", *(f"{k.replace('_', '-')}: {v}" for k, v in headers.items())]
    if "Content_Length" not in headers and "Transfer_Encoding" not in headers:
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def then_close(data):
    async def answer(writer):
        writer.write(data)
        writer.close()

    return answer


def endless(head, chunk, pause=0):
    async def answer(writer):
        writer.write(head)
        while not writer.is_closing():
            writer.write(chunk)
            await writer.drain()
            await asyncio.sleep(pause)

    return answer


class Site:
    """Answers each path with bytes, or with a function of the writer. Records what it was asked."""

    def __init__(self, answers):
        self.answers = answers
        self.paths, self.requests, self.connections = [], [], []

    async def serve(self, reader, writer):
        self.connections.append(asyncio.current_task())
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
                self.paths.append(path := first.split()[1])
                self.requests.append({k.lower(): v for k, v in (line.split(": ", 1) for line in lines)})
                answer = self.answers.get(path.partition("?")[0], reply(404))
                if isinstance(answer, Choice):
                    answer = answer.of_request(self.requests[-1])
                await answer(writer) if callable(answer) else writer.write(answer)
        writer.transport.abort()


async def failure(fetching):
    with pytest.raises(FetchError) as caught:
        await fetching
    return caught.value


def by_agent(robot, browser, headless=None):
    """An answer for Leafpost's own client, one for what looks like Chrome, and one for a real Chromium."""

    def choose(request):
        if request["user-agent"].startswith("Leafpost/"):
            return robot
        is_real = request.get("connection") == "keep-alive"
        return headless if headless and is_real else browser

    return Choice(choose)


class Choice:
    def __init__(self, of_request):
        self.of_request = of_request
