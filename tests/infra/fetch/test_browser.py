"""The last try, through a real Chromium that can reach loopback alone."""

import asyncio
import os
import signal
import subprocess

import httpx
import pytest

from leafpost.domain.errors import UnavailableError
from leafpost.infra.fetch import Credentials
from tests.formats.tables import cases
from tests.support.wire import by_agent, failure, reply

pytestmark = [pytest.mark.anyio, pytest.mark.browser]


@pytest.fixture(scope="module")
def browser_url(tmp_path_factory):
    command = [
        *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0"),
        *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"),
        *("--disable-background-networking", f"--user-data-dir={tmp_path_factory.mktemp('profile')}"),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            line = next(line for line in process.stderr if line.startswith("DevTools listening on"))
            yield f"http://{line.split('/')[2]}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def html(markup, status=200, **headers):
    return reply(status, markup.encode("cp1252"), Content_Type="text/html; charset=windows-1252", **headers)


def for_chromium(answer):
    return by_agent(reply(403), reply(403), answer)


@pytest.mark.parametrize("status", [200, 403])
async def test_a_scripted_test_is_passed(serve, pages, browser_url, status):
    script = "setTimeout(() => { document.cookie = 'passed=1'; location = '/next' }, 400)"
    site = await serve(
        {
            "/": for_chromium(html(f"Prove it<script>{script}</script>", status)),
            "/next": reply(302, Location="/story"),
            "/story": html("<p>Café</p><script>document.querySelector('p').append(' crème')</script>"),
        }
    )
    get = pages(browser_url)

    answer = await get(f"http://ann:pw@127.0.0.1:{site.port}/", credentials=Credentials(cookie="a=b"))

    assert "<p>Café crème</p>" in answer.body.decode()
    assert (answer.url, answer.content_type) == (f"{site.url}/story", "text/html; charset=utf-8")
    assert site.requests[site.paths.index("/story")]["cookie"] == "passed=1"
    assert not {"authorization", "cookie"} & site.requests[2].keys()
    assert "Headless" not in site.requests[2]["user-agent"]


async def test_pages_share_nothing(serve, pages, browser_url):
    site = await serve(for_chromium(html("page", Set_Cookie="seen=1")))
    get = pages(browser_url)

    await asyncio.gather(*(get(site.url) for _ in range(3)))

    cookies = [
        seen.get("cookie") for path, seen in zip(site.paths, site.requests, strict=True) if path == "/"
    ]
    assert cookies == [None] * 9


@cases(
    ("answer", "reason"),
    {
        "refused-too": (reply(403), "blocked"),
        "missing": (html("Nothing here", 404), "http-404"),
        "asks-to-wait": (html("Later", 429, Retry_After=60), "http-429"),
        "grows-too-large": (html("<script>document.write('é'.repeat(600))</script>"), "too-large"),
        "not-a-page": (reply(body=b"%PDF-1.4", Content_Type="application/pdf"), "blocked"),
    },
)
async def test_failures(serve, pages, browser_url, answer, reason):
    site = await serve(for_chromium(answer))

    assert (await failure(pages(browser_url)(site.url))).reason == reason


@cases(
    ("markup", "reasons"),
    {
        "never-passed": ("Prove it", {"blocked", "timeout"}),
        "never-yields": ("<script>while (true);</script>", {"timeout"}),
    },
)
async def test_a_visit_ends_and_leaves_no_page_open(serve, pages, browser_url, markup, reasons):
    site = await serve(for_chromium(html(markup)))

    error = await failure(pages(browser_url, total_seconds=5)(site.url))

    assert error.reason in reasons
    assert site.url not in await open_pages(browser_url)


async def open_pages(browser_url):
    async with httpx.AsyncClient(trust_env=False) as client:
        return (await client.get(f"{browser_url}/json/list")).text


async def test_closing_ends_a_visit(serve, pages, browser_url):
    is_loaded = asyncio.Event()

    async def signal_loaded(_):
        is_loaded.set()

    site = await serve({"/": for_chromium(html("Prove it<img src=/loaded>")), "/loaded": signal_loaded})
    get = pages(browser_url)
    visit = asyncio.create_task(get(site.url))
    await is_loaded.wait()

    await get.close()

    with pytest.raises(UnavailableError):
        await visit
    assert site.url not in await open_pages(browser_url)


async def test_what_a_page_asks_for_is_guarded(serve, pages, browser_url, public_site):
    private = await serve(html("private"))
    public_site.answers = {
        "/": for_chromium(
            html(
                f"<p>page</p><img src={private.url}/image><img src=/away><script src=/allowed></script>"
                f"<script>fetch('{private.url}/data'); new WebSocket('ws://127.0.0.1:{private.port}')</script>"
                f"<iframe src={private.url}/frame></iframe>"
            )
        ),
        "/away": reply(302, Location=private.url),
    }

    answer = await pages(browser_url, allow_private_networks=False)(public_site.url)

    assert b"<p>page</p>" in answer.body
    assert {"/away", "/allowed"} <= set(public_site.paths)
    assert private.paths == []


@pytest.mark.parametrize("manner", ["redirect", "script"])
async def test_where_a_page_leads_is_guarded(serve, pages, browser_url, public_site, manner):
    private = await serve(html("private"))
    script = html(f"Prove it<script>location = '{private.url}'</script>")
    public_site.answers["/"] = for_chromium(
        script if manner == "script" else reply(302, Location=private.url)
    )

    error = await failure(pages(browser_url, allow_private_networks=False)(public_site.url))

    assert (error.reason, private.paths) == ("refused-address", [])


async def test_a_browser_that_is_down(serve, pages, closed_port):
    site = await serve(reply(403))

    error = await failure(pages(f"ws://127.0.0.1:{closed_port}/?token=secret")(site.url))

    assert error.message == (
        "The site blocks robots (HTTP 403). The headless browser could not be reached. "
        "If the page opens for you, the browser extension can save it."
    )
