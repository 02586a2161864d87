"""The real server on a real socket: in a thread with a clock that tests can turn, or as a process."""

import asyncio
import itertools
import os
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import uvloop

from leafpost.cli.service import provide_service
from leafpost.config import Settings, load_settings
from leafpost.worker.housekeeping import keep_house
from tests.support.client import PASSWORD, Client, eventually
from tests.support.databases import empty_database

LEAFPOST = str(Path(sys.executable).with_name("leafpost"))
FOR_TESTS = {"FETCH_ALLOW_PRIVATE_NETWORKS": "true", "RATE_LIMITER_ENABLED": "false"}
# Starting parser processes again and again would take most of the tests' time.
ONE_LASTING_PARSER = {"PARSER_PROCESSES": "1", "PARSER_IDLE_SECONDS": "120"}
_names = (f"reader{number}" for number in itertools.count(1))


class Server:
    """Settings go by their names in the environment. There is no worker unless asked for."""

    def __init__(self, data_dir, has_worker=False, **settings):
        self.environment = FOR_TESTS | ONE_LASTING_PARSER | {"DATA_DIR": str(data_dir)} | settings
        self.settings = load_settings(environment=self.environment)
        self._skipped = 0
        self._clients = []
        listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        ready = Future()

        async def on_ready(features):
            ready.set_result(features)

        async def run():
            self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
            try:
                await provide_service(self.settings, listener, has_worker, self._stop, on_ready, self.now)
            except Exception as error:
                ready.set_exception(error)

        self._thread = threading.Thread(target=lambda: uvloop.run(run()), daemon=True)
        self._thread.start()
        self.features = ready.result(60)

    def now(self):
        return int(time.time()) + self._skipped

    def skip(self, seconds):
        self._skipped += seconds

    def run(self, awaitable):
        return asyncio.run_coroutine_threadsafe(awaitable, self._loop).result(120)

    def query(self, statement):
        async def ask():
            return await self.features.db.scan(lambda connection: connection.all(statement))

        return self.run(ask())

    def keep_house(self):
        self.run(keep_house(self.features, self.settings.retention_days, self.now))

    def stranger(self, **options):
        self._clients.append(Client(self.origin, **options))
        return self._clients[-1]

    def add_user(self, **options):
        return self.run(self.features.users.add(next(_names), PASSWORD, **options)).username

    def sign_in(self, username=None, **more):
        """A signed-in client: of a new user, unless one is named."""
        client = self.stranger()
        assert client.log_in(username or self.add_user(), **more).is_success
        return client

    def stop(self):
        for client in self._clients:
            client.close()
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(30)


@contextmanager
def server_on(database_kind, data_dir):
    """With a new database of its own."""
    with empty_database(database_kind) as url:
        running = Server(data_dir, DATABASE_URL=url)
        yield running
        running.stop()


def environment(**settings):
    """Ours, without any setting that would point a test at someone's real data."""
    ours = {name.upper() for name in Settings.__struct_fields__} | {"LEAFPOST_CONFIG"}
    return {name: value for name, value in os.environ.items() if name not in ours} | settings


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    """`leafpost serve`. It can be stopped or killed, and started again on the same port."""

    def __init__(self, data_dir, *arguments, **settings):
        self.data_dir = Path(data_dir)
        self.environment = environment(**FOR_TESTS | {"DATA_DIR": str(data_dir)} | settings)
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self._arguments = arguments
        self._log = self.data_dir.with_name(self.data_dir.name + ".log")
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self, **options):
        command = [LEAFPOST, "serve", "--port", str(self.port), *self._arguments]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, **options)

    def start(self, **options):
        self.launch(**options)
        with Client(self.origin) as client:

            def is_ready():
                assert self.process.poll() is None, self.output
                with suppress(httpx.TransportError):
                    return client.get("/v1/readiness").is_success

            eventually(is_ready, 60)
        return self

    @property
    def output(self):
        return self._log.read_text()

    @property
    def setup_link(self):
        return re.findall(r"http://\S+/setup\?token=\w+", self.output)[-1]

    def command(self, *arguments, stdin=""):
        return subprocess.run(
            [LEAFPOST, *arguments], env=self.environment, input=stdin, capture_output=True, text=True
        )

    def add_user(self, username, *arguments):
        done = self.command("user", "add", username, "--password-stdin", *arguments, stdin=PASSWORD)
        assert done.returncode == 0, done.stderr
        return username

    def sign_in(self, username):
        client = Client(self.origin)
        assert client.log_in(username).is_success
        return client

    def stop(self):
        self.process.terminate()
        return self.process.wait(20)

    def kill(self):
        self.process.kill()
        self.process.wait()
