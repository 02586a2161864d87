"""A PostgreSQL of a test's own, which it may kill; and a network in front of any, which it may cut."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.client import eventually
from tests.support.servers import free_port

BINARIES = max(
    Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), default=None
)
needs_own_postgresql = pytest.mark.skipif(not BINARIES, reason="PostgreSQL's server is not installed")


class OwnPostgresql:
    """`with OwnPostgresql() as postgresql:` gives its `url`. After `kill` or `stop`, `start` it again."""

    def __init__(self):
        # Not under pytest's folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="leafpost-postgresql-"))
        self._as_owner = {"cwd": self._folder}
        if os.getuid() == 0:  # It refuses to run as root.
            shutil.chown(self._folder, "postgres")
            self._as_owner |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        self._data = self._folder / "data"
        self._port = free_port()
        self._process = None
        self.url = f"postgres://postgres@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        options = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(
            [BINARIES / "initdb", "-D", self._data, *options],
            check=True,
            capture_output=True,
            **self._as_owner,
        )
        return self.start()

    def __exit__(self, *_):
        self._end(signal.SIGQUIT)
        shutil.rmtree(self._folder)

    def start(self):
        # Without fsync a commit still outlives the server's processes, if not the machine.
        options = ["-F", "-h", "127.0.0.1", "-p", str(self._port), "-k", self._folder, "-B", "2048"]
        log = self._folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [BINARIES / "postgres", "-D", self._data, *options], stderr=output, **self._as_owner
            )

        def answers():
            assert self._process.poll() is None, log.read_text()
            with suppress(psycopg.OperationalError), psycopg.connect(self.url):
                return True

        eventually(answers, 60)
        return self

    def stop(self):
        self._end(signal.SIGINT)

    def kill(self):
        """Every process quits where it is, with no checkpoint: the next start is a crash recovery."""
        self._end(signal.SIGQUIT)

    def _end(self, how):
        self._process.send_signal(how)
        self._process.wait(30)


class Network:
    """A loopback proxy to the PostgreSQL at an address. Give nodes its `url` instead."""

    def __init__(self, url):
        address = urlsplit(url)
        self._target = (address.hostname, address.port or 5432)
        self._listener = socket.create_server(("127.0.0.1", 0))
        login = address.netloc.rpartition("@")[0]
        self.url = address._replace(netloc=f"{login}@127.0.0.1:{self._listener.getsockname()[1]}").geturl()
        self._sockets = []
        self._is_cut = False
        self._flows = threading.Event()
        self._flows.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _shut(self._listener)
        self.cut()

    def hang(self):
        """Connections stay open, and new ones are taken, but nothing gets through."""
        self._flows.clear()

    def cut(self):
        """Connections are broken off, and so is each new one."""
        self._is_cut = True
        self._flows.set()
        while self._sockets:
            _shut(self._sockets.pop())

    def mend(self):
        self._is_cut = False
        self._flows.set()

    def _accept(self):
        with self._listener, suppress(OSError):
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        with near, suppress(OSError), socket.create_connection(self._target) as far:
            self._sockets += (near, far)
            if not self._is_cut:
                back = threading.Thread(target=self._pump, args=(far, near), daemon=True)
                back.start()
                self._pump(near, far)
                back.join()

    def _pump(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65_536):
                self._flows.wait()
                sink.sendall(data)
        self._flows.wait()
        _shut(sink)


def _shut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
