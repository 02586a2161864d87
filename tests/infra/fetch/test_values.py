"""The fetcher's parts that need no server: addresses, credentials, bodies and holds."""

import asyncio
import gzip
import pickle
import zlib

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.domain.errors import InvalidFieldError, SetupError
from leafpost.infra.fetch import Credentials, Fetcher, FetchError, FetchSettings
from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.body import Body
from leafpost.infra.fetch.hosts import Hosts


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        pytest.param("https://site.test/a?b=c", "https://site.test/a?b=c", id="plain"),
        pytest.param(" HTTP://Site.TEST:80#top\n", "http://site.test/", id="untidy"),
        pytest.param(
            "http://bücher.test/é è?q=ü", "http://xn--bcher-kva.test/%C3%A9%20%C3%A8?q=%C3%BC", id="utf-8"
        ),
        pytest.param(
            "http://site.test/a%2Fb?u=%3A%2F%7E#x", "http://site.test/a%2Fb?u=%3A%2F%7E", id="escapes"
        ),
        pytest.param("http://site.test/a/./b/../c", "http://site.test/a/c", id="dots"),
        pytest.param("http://site.test/a//.b/c", "http://site.test/a//.b/c", id="dot-file"),
        pytest.param("http://ann:pw@site.test/", "http://site.test/", id="user"),
        pytest.param("http://[::1]:8080/", "http://[::1]:8080/", id="ipv6"),
    ],
)
def test_address_as_sent(typed, sent):
    assert str(Address.parse(typed).url) == sent


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "site.test/feed",
        "file:///feed.xml",
        "ws://site.test/",
        "http://",
        "http://site.test:99999/",
        "http://site.test:0/",
        "http://si te.test/",
        "http://site..test/",
        "http://[::1/",
        f"http://{'a' * 64}.test/",
        "http://site.test/\ud800",
    ],
)
def test_invalid_address(typed):
    with pytest.raises(FetchError) as caught:
        Address.parse(typed)

    assert (caught.value.reason, caught.value.is_permanent) == ("invalid-address", True)


@settings(derandomize=True, max_examples=500)
@given(st.sampled_from(["http://", "https://a.test", "http://a.test/"]), st.text("aZé1./:@?#%[]\\ \n"))
def test_an_address_is_refused_or_stable(start, rest):
    try:
        url = str(Address.parse(start + rest).url)
    except FetchError:
        return
    assert url.isascii()
    assert str(Address.parse(url).url) == url


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        pytest.param({"username": "a:secret"}, "colon", id="colon"),
        pytest.param({"password": "secret\n"}, "control characters", id="newline-in-password"),
        pytest.param({"cookie": "a=secret\r\nX: y"}, "one line", id="newline-in-cookie"),
        pytest.param({"headers": {"X-Key: secret": ""}}, "no space or colon", id="whole-header-as-name"),
        pytest.param({"headers": {"": "secret"}}, "name", id="no-name"),
        pytest.param({"headers": {"X-Key": "secret\nX: y"}}, "one line", id="newline-in-value"),
        pytest.param({"headers": {"X-Key": "secret→"}}, "ASCII", id="not-ascii"),
        pytest.param({"headers": {"HOST": "secret"}}, "reserved", id="host"),
        pytest.param({"headers": {"If-None-Match": "secret"}}, "reserved", id="validator"),
        pytest.param({"headers": {"Proxy-Authorization": "secret"}}, "reserved", id="proxy"),
        pytest.param({"headers": {"X-Key": "secret", "x-key": "b"}}, "twice", id="twice"),
        pytest.param({"username": "a", "headers": {"authorization": "secret"}}, "already set", id="both"),
        pytest.param({"cookie": "secret" * 3000}, "16 KiB", id="long"),
    ],
)
def test_bad_credentials(fields, problem):
    with pytest.raises(InvalidFieldError) as caught:
        Credentials(**fields).check()

    assert problem in caught.value.fields["credentials"]
    assert "secret" not in caught.value.message


def test_credentials_are_not_shown():
    credentials = Credentials("secret", "secret", "secret", {"X-Key": "secret"})

    assert "secret" not in f"{credentials} {credentials!r} {credentials.__rich_repr__()}"


def test_credentials_refuse_unknown_fields():
    with pytest.raises(msgspec.ValidationError, match="pasword"):
        msgspec.json.decode(b'{"pasword": "x"}', type=Credentials)


@pytest.mark.parametrize("proxy", ["socks5://ann:secret@proxy.test", "proxy.test:3128"])
def test_a_wrong_proxy_stops_the_start(proxy):
    with pytest.raises(SetupError, match="proxy must be an http or https address") as caught:
        Fetcher(FetchSettings(proxy=proxy))

    assert "secret" not in caught.value.message


def test_errors_survive_pickling():
    error = pickle.loads(pickle.dumps(FetchError("http-410", "Gone.", status=410)))

    assert (error.message, error.status, error.is_permanent) == ("Gone.", 410, True)


@settings(derandomize=True)
@given(
    st.binary(max_size=300),
    st.integers(1, 40),
    st.sampled_from(
        [
            ("gzip", gzip.compress),
            ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:]) + b"\r\n\0"),
            ("deflate", zlib.compress),
            ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ]
    ),
)
def test_a_body_at_its_limit_is_whole_however_it_arrives(data, step, coding):
    label, compress = coding
    wire = compress(data)
    body = Body(label, len(wire), limit=len(data))

    for start in range(0, len(wire), step):
        body.add(wire[start : start + step])

    assert body.whole() == data


def test_a_hold_ends():
    now = 0
    hosts = Hosts(lambda: now)
    hosts.hold(("a", 80), 60)
    hosts.hold(("a", 80), 5)

    now = 59
    with pytest.raises(FetchError, match="again in 1 s"):
        hosts.check_hold(("a", 80))
    now = 60
    hosts.check_hold(("a", 80))


def test_only_the_oldest_holds_are_forgotten():
    hosts = Hosts()
    for port in range(10_001):
        hosts.hold(("a", port), 60)

    hosts.check_hold(("a", 0))
    with pytest.raises(FetchError):
        hosts.check_hold(("a", 1))


@pytest.mark.anyio
async def test_an_idle_host_leaves_nothing_behind():
    hosts, host = Hosts(), ("a", 80)
    await hosts.enter(host)
    await hosts.enter(host)
    waiting = asyncio.create_task(hosts.enter(host))
    await asyncio.sleep(0)

    waiting.cancel()
    hosts.leave(host)
    hosts.leave(host)
    await asyncio.wait([waiting])

    assert hosts._queues == {}
