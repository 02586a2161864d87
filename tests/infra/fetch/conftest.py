import asyncio
import socket
import ssl

import pytest
import trustme

from leafpost.infra.fetch import Fetcher, FetchSettings, PageFetcher, guard
from tests.support.wire import Site

NAMES = {
    "site.test": "127.0.0.1",
    "127.0.0.1": "127.0.0.1",
    "127.0.0.2": "127.0.0.2",
    "0177.0.0.1": "127.0.0.2",
}


@pytest.fixture
def anyio_backend():
    return "asyncio", {"use_uvloop": True}


@pytest.fixture(autouse=True)
def _names(monkeypatch):
    def look_up(host, *_, **__):
        if host not in NAMES:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(0, 0, 0, "", (NAMES[host], 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.fixture
async def serve():
    running = []

    async def serve(answers, *, tls=None, host="127.0.0.1"):
        site = Site(answers if isinstance(answers, dict) else {"/": answers})
        server = await asyncio.start_server(site.serve, host, 0, ssl=tls)
        site.port = server.sockets[0].getsockname()[1]
        site.url = f"{'https' if tls else 'http'}://{host}:{site.port}"
        running.append((server, site))
        return site

    yield serve
    for server, site in running:
        server.close()
        for task in site.connections:
            task.cancel()


@pytest.fixture
def tls(monkeypatch, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def tls(name="127.0.0.1", issuer=authority):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert(name).configure_cert(context)
        return context

    return tls


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
async def public_site(serve, monkeypatch):
    """A loopback server that the guard takes for a public one."""
    real = guard.reach_of
    monkeypatch.setattr(guard, "reach_of", lambda a: guard.Reach.PUBLIC if a == "127.0.0.2" else real(a))
    return await serve({}, host="127.0.0.2")


@pytest.fixture
async def pages(serve):
    """Makes the `get` of a PageFetcher, to which a body with "Prove it" is a test for robots."""
    opened = []

    def pages(browser_url=None, **settings):
        fetcher = Fetcher(FetchSettings(**{"allow_private_networks": True} | settings))
        page_fetcher = PageFetcher(fetcher, browser_url, lambda body: b"Prove it" in body)
        opened.extend([page_fetcher, fetcher])

        def get(url, limit=1024, **options):
            return page_fetcher.get(url, limit=limit, **options)

        get.close = page_fetcher.close
        return get

    yield pages
    for each in opened:
        await each.close()
