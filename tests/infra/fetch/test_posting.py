"""The fetcher's POST, against real servers on loopback."""

import asyncio

import pytest

from leafpost.infra.fetch import Fetcher, FetchError, FetchSettings
from tests.support.replies import redirect
from tests.support.site import Reply
from tests.support.wire import endless, failure, reply

pytestmark = pytest.mark.anyio


@pytest.fixture
async def fetcher():
    fetcher = Fetcher(FetchSettings(allow_private_networks=True))
    yield fetcher
    await fetcher.close()


async def test_the_body_goes_once_and_any_status_is_an_answer(fetcher, site):
    site["/in"] = Reply("No.", 429, {"Retry-After": "7", "X-Why": "busy"})

    receipt = await fetcher.post(site.url("/in"), b"\0\xff", {"content-type": "a/b", "user-agent": "Mine"})

    (seen,) = site.seen
    assert (seen.body, seen.headers["content-type"], seen.headers["user-agent"]) == (b"\0\xff", "a/b", "Mine")
    assert (receipt.status, receipt.body, receipt.headers["x-why"], receipt.retry_after) == (
        429,
        b"No.",
        "busy",
        7,
    )
    with pytest.raises(FetchError, match="too many requests"):
        receipt.check()


@pytest.mark.parametrize("status", [301, 303, 307])
async def test_no_redirect_is_followed(fetcher, site, status):
    site["/in"] = redirect(status, "/elsewhere")

    receipt = await fetcher.post(site.url("/in"), b"secret", {})

    assert [seen.path for seen in site.seen] == ["/in"]
    with pytest.raises(FetchError, match="redirects"):
        receipt.check()


async def test_a_host_that_holds_off_fetches_still_gets_posts(fetcher, site):
    site["/feed"], site["/in"] = Reply(status=429, headers={"Retry-After": "600"}), "ok"
    await failure(fetcher.get(site.url(), limit=10, accept="*/*"))

    assert (await fetcher.post(site.url("/in"), b"", {})).body == b"ok"


async def test_an_answer_is_bounded_in_size_and_time(fetcher, serve):
    site = await serve(
        {"/long": endless(reply(Content_Length=10**9), b"x" * 1000), "/mute": lambda _: asyncio.sleep(60)}
    )

    assert (await fetcher.post(f"{site.url}/long", b"", {}, limit=5)).body == b"xxxxx"
    error = await failure(fetcher.post(f"{site.url}/mute", b"", {}, seconds=0.05))
    assert error.message == "The site took more than 0.05 s to answer in full."


@pytest.mark.parametrize("value", ["a\r\nX: b", "é"])
async def test_a_header_is_one_line_of_ascii(fetcher, site, value):
    assert (await failure(fetcher.post(site.url(), b"", {"Title": value}))).reason == "bad-header"


async def test_the_guard_holds(site):
    guarded = Fetcher(FetchSettings())

    error = await failure(guarded.post(site.url(), b"", {}))

    await guarded.close()
    assert (error.reason, site.seen) == ("refused-address", [])
