"""A real nats-server on a loopback port, which a test can kill, wipe and start again."""

import asyncio
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import nats
import pytest
from nats.js.errors import NotFoundError

from tests.support.client import eventually
from tests.support.servers import free_port

PROGRAM = shutil.which("nats-server", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


class NatsServer:
    """`config` is more of its configuration file."""

    def __init__(self, folder, config="", has_jetstream=True):
        if not PROGRAM:
            pytest.skip("NATS: nats-server is not installed")
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.process = None
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        store = f'jetstream {{ store_dir: "{self._folder / "store"}" }}' if has_jetstream else ""
        (self._folder / "nats.conf").write_text(f"listen: 127.0.0.1:{self.port}\n{store}\n{config}\n")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self._folder / "nats.log"
        self.process = subprocess.Popen([PROGRAM, "-c", self._folder / "nats.conf", "-l", log])

        def is_ready():
            assert self.process.poll() is None, log.read_text()
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1) as probe:
                return probe.recv(4) == b"INFO"

        eventually(is_ready)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def wipe(self):
        """Kill it and lose its disk."""
        self.kill()
        shutil.rmtree(self._folder / "store")

    def count(self):
        """How many messages Leafpost's stream holds."""
        return self._ask(_count)

    def messages(self):
        """All of them, each with `subject`, `headers` and `data`."""
        return self._ask(_messages)

    def _ask(self, question):
        async def ask():
            async with await nats.connect(self.url, max_reconnect_attempts=1) as client:
                return await question(client.jetstream())

        with ThreadPoolExecutor(1) as thread:  # The caller's may already run an event loop.
            return thread.submit(asyncio.run, ask()).result()


async def _count(jetstream):
    try:
        return (await jetstream.stream_info("LEAFPOST")).state.messages
    except NotFoundError:
        return 0


async def _messages(jetstream):
    if not (count := await _count(jetstream)):
        return []
    reading = await jetstream.subscribe("leafpost.events.>", stream="LEAFPOST", ordered_consumer=True)
    return [await reading.next_msg(10) for _ in range(count)]
