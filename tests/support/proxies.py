"""The examples in deploy/, run on loopback. Only addresses, certificates and file names are changed."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import trustme

from tests.support.client import Client, eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
VISITOR = "127.0.0.7"
# Debian's nginx is on root's path only.
_PATH = os.environ["PATH"] + ":/usr/sbin"


class Proxy:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self._authority = trustme.CA()
        self.certificate = folder / "certificate.pem"
        self._authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.certificate)

    def visitor(self):
        """A client whose address is not the proxy's."""
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._authority.configure_trust(trust)
        transport = httpx.HTTPTransport(verify=trust, local_address=VISITOR)
        return Client(f"https://127.0.0.1:{self.port}", transport=transport)

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))


@contextmanager
def proxying(name, folder, port, nodes):
    """`name` is "caddy" or "nginx", and `nodes` are origins."""
    if not (program := shutil.which(name, path=_PATH)):
        pytest.skip(f"{name} is not installed")
    proxy = Proxy(folder, port)
    configure = {"caddy": _caddy, "nginx": _nginx}[name]
    arguments, environment = configure(proxy, [node.removeprefix("http://") for node in nodes])
    with (folder / "output.log").open("wb") as log:
        process = subprocess.Popen([program, *arguments], env=environment, stdout=log, stderr=log)

    def listens():
        assert process.poll() is None, proxy.logs()
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        eventually(listens)
        yield proxy
    finally:
        process.terminate()
        process.wait(20)


def _caddy(proxy, nodes):
    config = _example(
        "Caddyfile",
        ("\tgrace_period", "\tadmin off\n\tauto_https off\n\tgrace_period"),
        (
            "\treverse_proxy",
            f"\tbind 127.0.0.1\n\ttls {proxy.certificate} {proxy.certificate}\n\treverse_proxy",
        ),
    )
    (proxy.folder / "Caddyfile").write_text(config)
    environment = {
        "DOMAIN": f"https://127.0.0.1:{proxy.port}",
        "NODES": " ".join(nodes),
        "HOME": proxy.folder,
    }
    return ["run", "--config", proxy.folder / "Caddyfile"], environment


def _nginx(proxy, nodes):
    first, second = nodes
    site = _example(
        "nginx.conf",
        ("127.0.0.1:4000", first),
        ("# server 10.0.0.2:4000", f"server {second}"),
        ("listen [::]", "# listen [::]"),
        ("listen 80", f"listen 127.0.0.2:{proxy.port}"),
        ("listen 443", f"listen 127.0.0.1:{proxy.port}"),
        ("/etc/letsencrypt/live/reader.example.org/fullchain.pem", proxy.certificate),
        ("/etc/letsencrypt/live/reader.example.org/privkey.pem", proxy.certificate),
        ("/var/log/nginx", proxy.folder),
    )
    paths = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = proxy.folder / "nginx.conf"
    config.write_text(f"daemon off; pid pid; events {{}} http {{ access_log off; {paths}\n{site} }}")
    return ["-p", proxy.folder, "-c", config, "-e", "stderr"], {}


def _example(name, *changes):
    text = (DEPLOY / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, str(new))
    return text
