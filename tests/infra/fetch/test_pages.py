"""The second try, against loopback sites that tell robots from browsers."""

import asyncio
import gzip
import socket
import struct
import subprocess
import sys

import pytest
import trustme
import zstandard

from leafpost.domain.errors import SetupError
from leafpost.infra.fetch import Credentials, Fetcher, FetchSettings, PageFetcher
from tests.formats.tables import cases
from tests.support.wire import by_agent, endless, failure, reply, then_close

pytestmark = pytest.mark.anyio

PAGE = reply(body=b"page", Content_Type="text/html; charset=koi8-r")
CHALLENGE = reply(body=b"Prove it")
CHUNKED = reply(Transfer_Encoding="chunked")
ADVICE = " If the page opens for you, the browser extension can save it."


def for_browsers(answer):
    return by_agent(reply(403), answer)


@cases(
    ("refusal",),
    {str(status): (reply(status),) for status in (401, 403, 406, 429, 451, 503)}
    | {"challenge": (CHALLENGE,), "hangs-up": (then_close(b""),)},
)
async def test_a_refused_page_is_asked_for_as_a_browser(serve, pages, refusal):
    site = await serve(by_agent(refusal, PAGE))

    answer = await pages()(f"http://site.test:{site.port}/?sig=a%2Fb")

    assert (answer.body, answer.content_type) == (b"page", "text/html; charset=koi8-r")
    assert set(site.paths) == {"/?sig=a%2Fb"}
    assert site.requests[-1]["host"] == f"site.test:{site.port}"
    assert "Chrome/" in site.requests[-1]["user-agent"]


async def test_a_page_that_is_given_is_asked_for_once(serve, pages):
    site = await serve(PAGE)

    assert (await pages()(site.url)).body == b"page"
    assert [request["accept"].split(",")[0] for request in site.requests] == ["text/html"]


@cases(
    ("answer", "reason"),
    {
        "missing": (reply(404), "http-404"),
        "broken": (reply(500), "http-500"),
        "asks-to-wait": (reply(429, Retry_After=60), "http-429"),
        "too-large": (reply(body=bytes(1025)), "too-large"),
    },
)
async def test_other_failures_get_no_second_try(serve, pages, answer, reason):
    site = await serve(answer)

    assert ((await failure(pages()(site.url))).reason, site.paths) == (reason, ["/"])


async def test_a_closed_port_is_no_refusal(pages, closed_port):
    assert (await failure(pages()(f"http://127.0.0.1:{closed_port}/"))).reason == "connection"


@cases(
    ("answer", "cause"),
    {
        "403": (reply(403), "The site blocks robots (HTTP 403)."),
        "401": (reply(401), "The site blocks robots, or wants you to sign in (HTTP 401)."),
        "503": (reply(503), "The site blocks robots, or is out of order (HTTP 503)."),
        "hangs-up": (then_close(b""), "The site blocks robots, or is out of order."),
        "challenge": (CHALLENGE, "The site blocks robots."),
    },
)
async def test_every_try_is_refused(serve, pages, answer, cause):
    site = await serve(answer)

    error = await failure(pages()(site.url))

    assert (error.reason, error.is_permanent, error.message) == ("blocked", False, cause + ADVICE)


def has_grease(hello):
    """Chrome's first cipher suite is a made-up one (RFC 8701). OpenSSL offers none."""
    first = 44 + hello[43] + 2
    return hello[first] == hello[first + 1] and hello[first] & 15 == 10


@pytest.mark.parametrize("manner", ["reset", "close", "alert"])
async def test_a_site_that_reads_the_client_hello(serve, pages, tls, manner):
    site = await serve(PAGE, tls=tls("site.test"))
    verdicts = []

    async def relay(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def doorman(reader, writer):
        hello = await reader.readexactly(5)
        hello += await reader.readexactly(int.from_bytes(hello[3:]))
        verdicts.append(has_grease(hello))
        if verdicts[-1]:
            site_reader, site_writer = await asyncio.open_connection("127.0.0.1", site.port)
            site_writer.write(hello)
            await asyncio.gather(
                relay(reader, site_writer), relay(site_reader, writer), return_exceptions=True
            )
        elif manner == "reset":
            no_linger = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        elif manner == "alert":
            writer.write(bytes.fromhex("15030300020228"))
        writer.close()

    door = await asyncio.start_server(doorman, "127.0.0.1", 0)

    answer = await pages()(f"https://site.test:{door.sockets[0].getsockname()[1]}/")

    assert (answer.body, verdicts) == (b"page", [False, True])
    door.close()


@cases(("name", "is_trusted"), {"another-name": ("other.test", True), "unknown-issuer": ("127.0.0.1", False)})
async def test_certificates_are_checked_on_both_tries(serve, pages, tls, name, is_trusted):
    secure = await serve(PAGE, tls=tls(name) if is_trusted else tls(name, trustme.CA()))
    site = await serve(for_browsers(reply(302, Location=secure.url)))
    get = pages()

    errors = [await failure(get(url)) for url in (secure.url, site.url)]

    assert ([error.reason for error in errors], secure.requests) == (["tls", "tls"], [])


@cases(
    ("coding", "pack"),
    {"gzip": ("gzip", gzip.compress), "zstd": ("zstd", zstandard.compress), "plain": ("identity", bytes)},
)
async def test_the_limit_counts_unpacked_bytes(serve, pages, coding, pack):
    sizes = {"/fits": 1024, "/over": 1025, "/bomb": 16 << 20}
    site = await serve(
        {
            path: for_browsers(reply(body=pack(bytes(size)), Content_Encoding=coding))
            for path, size in sizes.items()
        }
    )
    get = pages()

    assert (await get(f"{site.url}/fits")).body == bytes(1024)
    assert [(await failure(get(site.url + path))).reason for path in ("/over", "/bomb")] == ["too-large"] * 2


@cases(
    ("answer", "reason"),
    {
        "missing": (reply(404), "http-404"),
        "endless": (endless(CHUNKED, b"4\r\nmore\r\n"), "too-large"),
        "short": (then_close(reply(body=b"pa", Content_Length=4)), "cut-short"),
        "loop": (reply(302, Location="/"), "redirects"),
        "to-mail": (reply(302, Location="mailto:a@site.test"), "redirects"),
    },
)
async def test_failures_of_the_second_try(serve, pages, answer, reason):
    site = await serve(for_browsers(answer))

    error = await failure(pages()(f"{site.url}/?key=secret"))

    assert error.reason == reason
    assert "secret" not in error.message


@cases(("answer",), {"silent": (b"",), "drips": (endless(CHUNKED, b"1\r\nx\r\n", 0.02),)})
async def test_the_second_try_has_the_time_limit(serve, pages, answer):
    site = await serve(for_browsers(answer))

    assert (await failure(pages(total_seconds=0.5)(site.url))).reason == "timeout"


async def test_credentials_stay_with_their_origin(serve, pages):
    elsewhere = await serve(PAGE)
    site = await serve(for_browsers(reply(302, Location=elsewhere.url, Set_Cookie="c=d")))

    answer = await pages()(site.url, credentials=Credentials("a", "b", "a=b", {"X-Auth-Token": "t"}))

    secrets = {"authorization": "Basic YTpi", "cookie": "a=b", "x-auth-token": "t"}
    assert [secrets.items() <= request.items() for request in site.requests] == [True, True]
    assert not secrets.keys() & elsewhere.requests[0].keys()
    assert (answer.url, answer.left_origin) == (f"{elsewhere.url}/", True)


@cases(
    ("host", "reason"),
    {
        "literal": ("127.0.0.1", "refused-address"),
        "name": ("site.test", "refused-address"),
        "number-that-the-resolver-reads-differently": ("0177.0.0.1", "invalid-address"),
    },
)
async def test_every_hop_of_the_second_try_is_guarded(serve, pages, public_site, host, reason):
    private = await serve(PAGE)
    public_site.answers["/"] = for_browsers(reply(302, Location=f"http://{host}:{private.port}/"))

    error = await failure(pages(allow_private_networks=False)(public_site.url))

    assert (error.reason, public_site.paths, private.connections) == (reason, ["/", "/"], [])


@pytest.mark.parametrize("host", ["localhost", "localhost."])
async def test_the_checked_address_is_the_one_dialled(pages, public_site, monkeypatch, host):
    """Left to itself, wreq would find this name at 127.0.0.1."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("127.0.0.2", 0))])
    public_site.answers["/"] = for_browsers(PAGE)

    answer = await pages(allow_private_networks=False)(f"http://{host}:{public_site.port}/")

    assert answer.body == b"page"


async def test_only_the_proxy_that_is_set_is_used(serve, pages, monkeypatch):
    site, ambient = await serve(for_browsers(PAGE)), await serve({})
    proxy = await serve({f"{site.url}/": for_browsers(reply(body=b"by proxy"))})
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, ambient.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)

    direct = await pages()(site.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    proxied = await pages(proxy=f"http://ann:pw@127.0.0.1:{proxy.port}")(site.url)

    assert (direct.body, proxied.body, ambient.connections) == (b"page", b"by proxy", [])
    assert proxy.requests[1]["proxy-authorization"] == "Basic YW5uOnB3"


async def test_retry_after_on_the_second_try_holds_the_host(serve, pages):
    site = await serve(for_browsers(reply(429, Retry_After=120)))
    get = pages()

    first, later = await failure(get(site.url)), await failure(get(site.url))

    assert (first.retry_after, first.host) == (120, f"127.0.0.1:{site.port}")
    assert (later.reason, site.paths) == ("held", ["/", "/"])


async def test_both_tries_share_a_hosts_two_turns(serve, pages):
    busy, most = set(), []

    def slowly(data):
        async def answer(writer):
            busy.add(writer)
            most.append(len(busy))
            await asyncio.sleep(0.01)
            busy.remove(writer)
            writer.write(data)

        return answer

    site = await serve(by_agent(slowly(reply(403)), slowly(PAGE)))
    get = pages()

    await asyncio.gather(*(get(site.url) for _ in range(6)))

    assert len(most) == 12
    assert max(most) <= 2


def test_the_further_tries_cost_nothing_until_they_are_needed():
    script = (
        "import sys; from leafpost.infra.fetch import *;"
        "PageFetcher(Fetcher(FetchSettings()), 'http://127.0.0.1', bool);"
        "print({'wreq', 'playwright'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script]) == b"set()\n"


def test_a_browser_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)

    with pytest.raises(SetupError, match=r"pip install .\.\[browser\]"):
        PageFetcher(Fetcher(FetchSettings()), "http://127.0.0.1", bool)
