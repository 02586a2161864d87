"""A valkey-server of the test's own, on loopback, which it may kill, freeze and start again."""

import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import valkey

from tests.support.client import eventually
from tests.support.servers import free_port


class ValkeyServer:
    """It starts empty, or from what `client.save()` last wrote. `options` go to its command line."""

    def __init__(self, folder, *options):
        self._program = shutil.which("valkey-server") or pytest.skip("Valkey: valkey-server is not on PATH")
        self._folder = Path(folder)
        self._options = options
        self.port = free_port()
        self.url = f"valkey://127.0.0.1:{self.port}"
        self.client = valkey.Valkey("127.0.0.1", self.port, decode_responses=True)
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self._folder]
        self.process = subprocess.Popen(
            [self._program, *place, "--save", "", "--logfile", "log", *self._options]
        )
        eventually(self._has_loaded)
        return self

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def freeze(self):
        """Connections stay open, and nothing answers."""
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _has_loaded(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5) as probe:
            probe.sendall(b"PING\r\n")
            return probe.recv(100).startswith((b"+PONG", b"-NOAUTH"))
