"""The server over time: starting, idling and polling."""

import time

from bench.harness.figures import Figure, flatness
from bench.harness.rows import row
from bench.harness.run import Run
from bench.harness.shapes import NEIGHBOURS_FEEDS
from bench.harness.usage import megabytes, processor_seconds
from tests.support.client import PASSWORD
from tests.support.nodes import WorkerProcess
from tests.support.servers import Process

ROUNDS, IDLE_SECONDS = 200, 10


@row()
def installing(run: Run) -> None:
    """On an empty database, whatever the library."""
    with Process(run.server.folder / "new", "--no-worker") as server, run.server.stranger() as browser:
        browser.base_url = server.origin
        browser.take_csrf_token()
        first = {"token": server.setup_link.rpartition("=")[2], "username": "first", "password": PASSWORD}
        run.calls(browser)("POST /api/auth/setup", {"user": {"is_admin": True}}, each=[1], json=first)
        started = time.perf_counter()
        with WorkerProcess(server.data_dir):
            run.add(Figure("leafpost worker, until ready", time.perf_counter() - started, "s", 2))
        run.reached_command("worker")


@row(spoils=True)
def idling(run: Run) -> None:
    run.server.stop()
    started = time.perf_counter()
    pid = run.server.start().process.pid
    run.add(Figure("ready after a start", time.perf_counter() - started, "s", 2))
    run.reached_command("serve")
    run.server.await_quiet()
    before = processor_seconds(pid)
    time.sleep(IDLE_SECONDS)
    share = (processor_seconds(pid) - before) / IDLE_SECONDS
    run.add(Figure("idle: processor", share * 100, "% of a core", 1, note=f"{megabytes(pid):.0f} MB"))


@row(spoils=True, grows=True)
def refreshing(run: Run) -> None:
    for how, new in (("none changed", 0), ("each with a new article", 1)):
        before = run.counts()["all"]
        if new:
            run.world.publish_more()
        with run.job(f"refreshing every feed, {how}"):
            run.web.data("/api/feeds/refresh", "POST")
        assert run.counts()["all"] == before + new * run.shape.readers_feeds


@row(spoils=True)
def polling(run: Run) -> None:
    """In each round the 20 feeds that most users share have a new article."""
    web, samples = run.server.sign_in("neighbour"), []
    # Not the reader's count: the worker may poll their other feeds meanwhile.
    before = web.data("/api/counts")["all"]
    for _ in range(ROUNDS):
        run.world.publish_more()
        web.data("/api/feeds/refresh", "POST")
        samples.append(megabytes(run.server.process.pid))
    assert web.data("/api/counts")["all"] == before + ROUNDS * NEIGHBOURS_FEEDS
    run.add(flatness(f"{ROUNDS} rounds of polling", samples))
