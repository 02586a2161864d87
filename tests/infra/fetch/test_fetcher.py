"""The fetcher against real servers on loopback."""

import asyncio
import gzip
import resource
import socket
import tracemalloc
from contextlib import suppress

import pytest
import trustme

from leafpost import __version__
from leafpost.infra.fetch import Credentials, Fetcher, FetchSettings
from tests.support.wire import endless, failure, reply, then_close

pytestmark = pytest.mark.anyio

DATE = "Fri, 01 Mar 2024 10:00:00 GMT"
HOUR_LATER = "Fri, 01 Mar 2024 11:00:00 GMT"


@pytest.fixture
async def client(serve):
    fetchers = []

    def client(**settings):
        fetchers.append(fetcher := Fetcher(FetchSettings(**{"allow_private_networks": True} | settings)))
        return lambda url, limit=1024, **options: fetcher.get(url, limit=limit, accept="text/xml", **options)

    yield client
    for fetcher in fetchers:
        await fetcher.close()


@pytest.fixture
def get(client):
    return client()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


async def test_the_request_says_nothing_more_than_it_must(serve, client, monkeypatch, tmp_path):
    site = await serve(reply(body=b"feed", Set_Cookie="a=b", Content_Type="text/xml; charset=koi8-r"))
    ambient_proxy = await serve({})
    (tmp_path / "netrc").write_text("default login ann password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", ambient_proxy.url)
    get = client()

    await get(f"http://site.test:{site.port}/")
    answer = await get(f"http://site.test:{site.port}/?sig=a%2Fb#top")

    assert (answer.status, answer.body, answer.content_type) == (200, b"feed", "text/xml; charset=koi8-r")
    assert (answer.permanent_url, answer.left_origin, answer.etag) == (None, False, None)
    assert site.paths == ["/", "/?sig=a%2Fb"]
    assert site.requests[1] == {
        "host": f"site.test:{site.port}",
        "user-agent": f"Leafpost/{__version__} (self-hosted feed reader)",
        "accept": "text/xml",
        "accept-encoding": "gzip",
    }
    assert (len(site.connections), ambient_proxy.connections) == (1, [])


@pytest.mark.parametrize(
    ("etag", "date"),
    [
        pytest.param('W/"5e-Ab9"', DATE, id="weak"),
        pytest.param("no quotes", "yesterday", id="ill-formed"),
        pytest.param('"caf\xc3\xa9"', DATE, id="utf-8"),
        pytest.param('"\xff\xe9"', "Fr, 01 M\xe4r 2024", id="latin-1"),
    ],
)
async def test_validators_go_back_byte_for_byte(serve, get, etag, date):
    site = await serve(reply(ETag=etag, Last_Modified=date))
    first = await get(site.url)
    site.answers["/"] = reply(304)

    for _ in range(2):
        second = await get(site.url, etag=first.etag.encode().decode(), last_modified=first.last_modified)

        assert (site.requests[-1]["if-none-match"], site.requests[-1]["if-modified-since"]) == (etag, date)
        assert (second.status, second.etag) == (304, None)


@pytest.mark.parametrize("etag", ["", '"a\x01b"', "a" * 2000], ids=["empty", "control", "huge"])
async def test_a_validator_that_could_not_go_back_is_dropped(serve, get, etag):
    site = await serve(reply(ETag=etag))

    assert (await get(site.url, etag=etag)).etag is None
    assert "if-none-match" not in site.requests[0]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        pytest.param({}, None, id="none"),
        pytest.param({"Cache_Control": "public, Max-Age=600", "Age": "100"}, 500, id="minus-age"),
        pytest.param({"Cache_Control": "max-age=600", "Age": "junk"}, 600, id="unreadable-age"),
        pytest.param({"Cache_Control": "max-age=60", "Age": "100"}, None, id="already-stale"),
        pytest.param({"Cache_Control": "s-maxage=600"}, None, id="for-shared-caches"),
        pytest.param({"Cache_Control": "no-cache, max-age=600"}, None, id="no-cache"),
        pytest.param({"Cache_Control": "public", "cache_control": "max-age=9"}, 9, id="two-lines"),
        pytest.param({"Cache_Control": "max-age=" + "9" * 5000}, 2**31 - 1, id="huge"),
        pytest.param({"Expires": HOUR_LATER, "Date": DATE}, 3600, id="expires"),
        pytest.param({"Cache_Control": "max-age=0", "Expires": HOUR_LATER, "Date": DATE}, None, id="zero"),
        pytest.param({"Expires": "-1", "Date": DATE}, None, id="unreadable-expires"),
    ],
)
async def test_freshness(serve, get, headers, seconds):
    site = await serve(reply(**headers))

    assert (await get(site.url)).fresh_seconds == seconds


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(reply(body=gzip.compress(b"feed"), Content_Encoding="GZip"), id="gzip"),
        pytest.param(reply(body=b"feed", Content_Encoding="UTF-8"), id="label-is-no-compression"),
        pytest.param(
            reply(body=b"2\r\nfe\r\n2\r\ned\r\n0\r\n\r\n", Transfer_Encoding="chunked"), id="chunked"
        ),
        pytest.param(then_close(b"HTTP/1.0 200 OK\n\nfeed"), id="old-server"),
        pytest.param(reply(body=b"feed", Content_Security_Policy="a" * 20_000), id="long-header"),
        pytest.param(b"HTTP/1.1 103 Early Hints\r\n\r\n" + reply(body=b"feed"), id="early-hints"),
    ],
)
async def test_bodies(serve, get, answer):
    site = await serve(answer)

    assert (await get(site.url, limit=4)).body == b"feed"


CHUNKED = reply(Transfer_Encoding="chunked")
GZIP_START = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"")[:10]


@pytest.mark.parametrize(
    ("answer", "reason", "words"),
    [
        pytest.param(reply(body=b"x" * 1025), "too-large", "limit of 1 KiB", id="one-byte-over"),
        pytest.param(reply(Content_Length=10**12), "too-large", "limit of 1 KiB", id="declared-too-large"),
        pytest.param(endless(CHUNKED, b"4\r\nmore\r\n"), "too-large", "limit", id="endless"),
        pytest.param(endless(GZIP_START, b"\0\0\0\xff\xff"), "too-large", "limit", id="endless-empty-gzip"),
        pytest.param(then_close(reply(body=b"fe", Content_Length=4)), "cut-short", "cut short", id="short"),
        pytest.param(then_close(CHUNKED + b"2\r\nfe\r\n"), "cut-short", "cut short", id="short-chunked"),
        pytest.param(
            reply(body=gzip.compress(b"feed")[:-9], Content_Encoding="gzip"),
            "cut-short",
            "cut short",
            id="short-gzip",
        ),
        pytest.param(reply(body=b"feed", Content_Encoding="gzip"), "bad-encoding", "damaged", id="not-gzip"),
        pytest.param(reply(body=b"feed", Content_Encoding="br"), "bad-encoding", "not offered", id="brotli"),
        pytest.param(then_close(b""), "connection", "closed before an answer", id="no-answer"),
        pytest.param(then_close(b"220 mail ready\r\n\r\n"), "bad-answer", "not valid HTTP", id="not-http"),
        pytest.param(
            endless(b"HTTP/1.1 200 OK\r\n", b"A: b\r\n"), "bad-answer", "HTTP", id="endless-headers"
        ),
        pytest.param(reply(302, Location="/"), "redirects", "loop", id="loop"),
        pytest.param(reply(302, Location="mailto:a@site.test"), "redirects", "not an http", id="to-mail"),
        pytest.param(reply(302, Location="http://[/"), "redirects", "not an http", id="to-nonsense"),
        pytest.param(reply(302), "http-302", "unexpected answer (HTTP 302 Found)", id="to-nowhere"),
        pytest.param(reply(304), "http-304", "unexpected", id="unchanged-since-never"),
        pytest.param(reply(401), "http-401", "user name and password", id="401"),
        pytest.param(reply(503), "http-503", "unavailable", id="503"),
        pytest.param(reply(522), "http-522", "has a problem (HTTP 522)", id="unknown-status"),
    ],
)
async def test_passing_failures(serve, get, answer, reason, words):
    site = await serve(answer)

    error = await failure(get(f"http://ann:secret@127.0.0.1:{site.port}/?key=secret"))

    assert (error.reason, error.is_permanent, error.retry_after) == (reason, False, None)
    assert words in error.message
    assert "secret" not in error.message
    site.answers["/"] = reply(body=b"back")
    assert (await get(site.url)).body == b"back"


@pytest.mark.parametrize("status", [404, 410])
async def test_permanent_failures(serve, get, status):
    site = await serve(reply(status))

    error = await failure(get(site.url))

    assert (error.reason, error.status, error.is_permanent) == (f"http-{status}", status, True)


async def test_an_unknown_name(get):
    error = await failure(get("http://unknown.test/"))

    assert (error.reason, error.message) == ("dns", "No site named unknown.test was found (DNS).")


async def test_a_closed_port(get, closed_port):
    error = await failure(get(f"http://127.0.0.1:{closed_port}/"))

    assert (error.reason, error.message) == (
        "connection",
        "Could not connect to 127.0.0.1: connection refused.",
    )


async def test_a_bomb_is_never_unpacked_past_the_limit(serve, get):
    site = await serve(reply(body=gzip.compress(bytes(40 << 20), 1), Content_Encoding="gzip"))
    await failure(get(f"{site.url}/loads-the-client"))

    tracemalloc.start()
    error = await failure(get(site.url, limit=1 << 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert error.reason == "too-large"
    assert peak < 4 << 20


async def slow_redirect(writer):
    await asyncio.sleep(0.08)
    writer.write(reply(302, Location="/"))


@pytest.mark.parametrize(
    "answer",
    [b"", endless(CHUNKED, b"1\r\nx\r\n", 0.02), slow_redirect],
    ids=["silent", "drips", "redirects"],
)
async def test_the_time_limit_covers_the_whole_fetch(serve, client, answer):
    site = await serve(answer)

    error = await failure(client(total_seconds=0.2)(site.url))

    assert (error.reason, error.message) == ("timeout", "The site took more than 0.2 s to answer in full.")


async def test_connecting_has_its_own_time_limit(client):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        error = await failure(client(connect_seconds=0.1)(f"https://127.0.0.1:{silent.getsockname()[1]}/"))

    assert (error.reason, error.message) == ("timeout", "Connecting to 127.0.0.1 took more than 0.1 s.")


@pytest.mark.parametrize(
    ("statuses", "permanent_path"),
    [
        pytest.param([301], "/1", id="moved"),
        pytest.param([301, 308, 301, 308, 301], "/5", id="five-hops"),
        pytest.param([302], None, id="temporary"),
        pytest.param([308, 307, 301], "/1", id="up-to-the-temporary-hop"),
        pytest.param([303, 301], None, id="temporary-first"),
    ],
)
async def test_redirects(serve, get, statuses, permanent_path):
    hops = {f"/{n}": reply(status, Location=f"{n + 1}#part") for n, status in enumerate(statuses)}
    site = await serve(hops | {f"/{len(hops)}": reply(304)})

    answer = await get(f"{site.url}/0", etag="a")

    assert (answer.status, answer.url) == (304, f"{site.url}/{len(hops)}")
    assert answer.permanent_url == (permanent_path and site.url + permanent_path)
    assert all(request == site.requests[0] for request in site.requests)


async def test_an_address_too_long_to_store_is_followed_but_not_kept(serve, get):
    site = await serve({"/": reply(301, Location=f"/b?{'a' * 3000}"), "/b": reply()})

    assert (await get(site.url)).permanent_url is None


async def test_a_sixth_redirect_is_not_followed(serve, get):
    site = await serve({f"/{n}": reply(301, Location=n + 1) for n in range(6)})

    assert (await failure(get(f"{site.url}/0"))).reason == "redirects"
    assert site.paths == ["/0", "/1", "/2", "/3", "/4", "/5"]


@pytest.mark.parametrize(
    ("location", "path"), [("/caf\xc3\xa9 1", "/caf%C3%A9%201"), ("/caf\xe9", "/caf%E9")]
)
async def test_a_redirect_keeps_its_bytes(serve, get, location, path):
    site = await serve({"/": reply(301, Location=location), path: reply()})

    assert (await get(site.url)).permanent_url == site.url + path


async def test_a_move_to_https_is_kept_and_one_back_to_http_is_not(serve, get, tls):
    plain = await serve({"/end": reply()})
    secure = await serve(reply(301, Location=f"{plain.url}/end"), tls=tls())
    plain.answers["/"] = reply(301, Location=secure.url)

    answer = await get(plain.url)

    assert (answer.url, answer.permanent_url) == (f"{plain.url}/end", f"{secure.url}/")


@pytest.mark.parametrize(
    ("certificate", "words"),
    [
        pytest.param(lambda tls: tls("other.test"), "mismatch", id="another-name"),
        pytest.param(lambda tls: tls(issuer=trustme.CA()), "issuer", id="unknown-issuer"),
    ],
)
async def test_a_bad_certificate(serve, get, tls, certificate, words):
    site = await serve(reply(), tls=certificate(tls))

    error = await failure(get(site.url))

    assert (error.reason, site.requests) == ("tls", [])
    assert words in error.message


async def test_credentials_stay_with_their_origin(serve, get):
    elsewhere = await serve(reply())
    site = await serve({"/": reply(302, Location="/b"), "/b": reply(301, Location=elsewhere.url)})
    credentials = Credentials("änn", "pw", "a=b", {"X-Key": " k\n", "user-agent": "Mine"})

    answer = await get(site.url, credentials=credentials)

    secrets = {"authorization": "Basic w6Rubjpwdw==", "cookie": "a=b", "x-key": "k", "user-agent": "Mine"}
    assert [secrets.items() <= request.items() for request in site.requests] == [True, True]
    assert set(elsewhere.requests[0]) == {"host", "user-agent", "accept", "accept-encoding"}
    assert elsewhere.requests[0]["user-agent"].startswith("Leafpost/")
    assert answer.left_origin


async def test_a_password_in_the_address_is_a_credential(serve, get):
    site = await serve({"/": reply(301, Location="/b"), "/b": reply(), "/private": reply(401)})
    site.answers["/away"] = reply(301, Location=f"http://site.test:{site.port}/private")

    answer = await get(f"http://ann:p%40w@127.0.0.1:{site.port}/")
    error = await failure(get(f"http://ann:p%40w@127.0.0.1:{site.port}/away"))

    assert [request.get("authorization") for request in site.requests] == ["Basic YW5uOnBAdw=="] * 3 + [None]
    assert answer.url == answer.permanent_url == f"{site.url}/b"
    assert "where credentials are not sent" in error.message


@pytest.mark.parametrize("host", ["127.0.0.1", "site.test"])
async def test_a_private_address_is_not_dialled(serve, client, host):
    site = await serve(reply())

    error = await failure(client(allow_private_networks=False)(f"http://{host}:{site.port}/"))

    assert (error.reason, site.connections) == ("refused-address", [])
    assert "FETCH_ALLOW_PRIVATE_NETWORKS" in error.message


async def test_every_hop_is_guarded(serve, client, public_site):
    private = await serve(reply())
    public_site.answers["/"] = reply(302, Location=private.url)

    error = await failure(client(allow_private_networks=False)(public_site.url))

    assert (error.reason, public_site.paths, private.connections) == ("refused-address", ["/"], [])


async def test_a_proxy_may_be_private_but_no_target_may(serve, client, public_site):
    private = await serve(reply())
    proxy = await serve({f"{public_site.url}/": reply(302, Location=private.url)})
    get = client(allow_private_networks=False, proxy=f"http://ann:pw@127.0.0.1:{proxy.port}")

    error = await failure(get(public_site.url))

    assert (error.reason, proxy.paths) == ("refused-address", [f"{public_site.url}/"])
    assert proxy.requests[0]["proxy-authorization"] == "Basic YW5uOnB3"
    assert public_site.connections == private.connections == []


async def test_a_tunnel_shows_the_proxy_no_credentials(serve, client, tls):
    site, proxy = await serve(reply(), tls=tls()), await serve({})

    error = await failure(client(proxy=proxy.url)(site.url, credentials=Credentials("a", "b", "c=d")))

    assert (error.reason, error.is_permanent, proxy.paths) == ("proxy", False, [f"127.0.0.1:{site.port}"])
    assert not {"authorization", "cookie"} & set(proxy.requests[0])


async def test_https_goes_through_a_proxy_tunnel(serve, client, tls):
    site = await serve(reply(body=b"feed"), tls=tls())
    asked = []

    async def relay(reader, writer):
        with suppress(OSError):
            while data := await reader.read(4096):
                writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[0])
        site_reader, site_writer = await asyncio.open_connection("127.0.0.1", site.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(relay(reader, site_writer), relay(site_reader, writer))

    proxy = await asyncio.start_server(tunnel, "127.0.0.1", 0)
    get = client(proxy=f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")

    assert [(await get(site.url)).body for _ in range(2)] == [b"feed", b"feed"]
    assert asked == [b"CONNECT"]
    proxy.close()


async def test_a_proxy_that_is_down(serve, client, closed_port):
    site = await serve(reply())

    error = await failure(client(proxy=f"http://127.0.0.1:{closed_port}")(site.url))

    assert (error.message, site.connections) == ("The outbound proxy could not be reached.", [])


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        pytest.param(reply(429, Retry_After=120), 120, id="seconds"),
        pytest.param(reply(503, Retry_After=HOUR_LATER, Date=DATE), 3600, id="date"),
        pytest.param(reply(429, Retry_After=10**30), 604_800, id="a-week-at-most"),
    ],
)
async def test_retry_after_holds_the_whole_host(serve, get, answer, seconds):
    site, other = await serve(answer), await serve(reply())

    errors = await asyncio.gather(*(failure(get(site.url)) for _ in range(4)))
    later = await failure(get(f"{site.url}/another"))

    assert errors[0].retry_after == seconds
    assert [error.reason for error in [*errors[2:], later]] == ["held"] * 3
    assert seconds - 60 < later.retry_after <= seconds
    assert site.paths == ["/", "/"]
    assert (await get(other.url)).status == 200


@pytest.mark.parametrize(
    ("status", "value"), [(429, "soon"), (429, "0"), (429, "-5"), (503, DATE), (500, "60")]
)
async def test_other_answers_hold_nothing(serve, get, status, value):
    site = await serve({"/": reply(status, Retry_After=value), "/b": reply()})

    assert (await failure(get(site.url))).retry_after is None
    assert (await get(f"{site.url}/b")).status == 200


async def test_a_busy_host_gets_two_requests_and_holds_up_no_other(serve, get):
    gate = asyncio.Event()

    async def gated(writer):
        await gate.wait()
        writer.write(reply())

    busy, other = await serve(gated), await serve(reply())
    fetches = asyncio.gather(*(get(busy.url) for _ in range(300)))
    await until(lambda: len(busy.paths) >= 2)

    assert (await get(other.url)).status == 200
    assert len(busy.paths) == 2
    gate.set()
    assert {answer.status for answer in await fetches} == {200}


async def test_waiting_for_a_turn_is_not_timed(serve, client):
    site = await serve({"/silent": b"", "/": reply()})
    get = client(total_seconds=0.5)

    *silent, answer = await asyncio.gather(
        *(failure(get(f"{site.url}/silent")) for _ in range(2)), get(site.url)
    )

    assert ([error.reason for error in silent], answer.status) == (["timeout", "timeout"], 200)


async def test_a_cancelled_fetch_gives_back_its_turn(serve, get):
    site = await serve({"/silent": b"", "/": reply()})
    fetches = asyncio.gather(*(get(f"{site.url}/silent") for _ in range(3)), return_exceptions=True)
    await until(lambda: len(site.paths) == 2)

    fetches.cancel()

    assert (await get(site.url)).status == 200


@pytest.mark.parametrize(
    ("is_secure", "descriptors", "kept"),
    [
        pytest.param(False, 16, 8, id="half-of-the-descriptors"),
        pytest.param(False, 1024, 20, id="one-for-each-host"),
        pytest.param(True, 1024, 16, id="few-with-tls"),
    ],
)
async def test_idle_connections_are_bounded(serve, client, tls, monkeypatch, is_secure, descriptors, kept):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (descriptors, descriptors))
    context = tls() if is_secure else None
    sites = [await serve(reply(body=b"feed"), tls=context) for _ in range(20)]
    get = client()

    answers = await asyncio.gather(*(get(site.url) for site in sites * 2))

    assert {answer.body for answer in answers} == {b"feed"}
    await until(lambda: sum(not task.done() for site in sites for task in site.connections) == kept)
