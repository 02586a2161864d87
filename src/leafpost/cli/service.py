"""The long-running process: the server, the worker or both, until a signal stops it."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

import click
import uvloop
from msgspec import structs

from leafpost.app import open_features
from leafpost.cli.supervisor import Supervisor
from leafpost.config import Settings
from leafpost.domain.clock import Clock, system_clock
from leafpost.features.catalogue import Features
from leafpost.infra.logs import log_as_json
from leafpost.infra.pool import trim_memory, usable_cores
from leafpost.infra.ratelimit import Rate
from leafpost.web.app import create_web
from leafpost.web.server import serve_until
from leafpost.web.settings import WebSettings
from leafpost.worker.mail.listening import ListenerSettings, receiving_mail
from leafpost.worker.worker import keeping_up, working

log = logging.getLogger(__name__)

_STOP_WITHIN_SECONDS = 14
_LEAN_CONNECTIONS = 7


def run_several(settings: Settings, listener: socket.socket, count: int, *, has_worker: bool) -> None:
    """All of them serve. The first is also the worker, so it alone polls and opens the mail ports."""
    lean = structs.replace(
        settings,
        database_connections=min(settings.database_connections, _LEAN_CONNECTIONS),
        parser_processes=settings.parser_processes or (2 if usable_cores() >= 2 * count else 1),
    )

    def work(number: int, on_greeted: Callable[[], None] | None) -> None:
        works = has_worker and number == 0
        run_service(
            settings if works else lean, listener, has_worker=works, on_greeted=on_greeted, is_alone=False
        )

    log_as_json(settings.log_level)
    gc.freeze()  # Or each child's collector would write to, and so copy, all that it inherits.
    supervisor = Supervisor(count, work)
    supervisor.run()
    listener.close()
    sys.exit(0 if supervisor.stop() else 1)


def run_service(
    settings: Settings,
    listener: socket.socket | None,
    *,
    has_worker: bool,
    on_greeted: Callable[[], None] | None = lambda: None,
    is_alone: bool = True,
) -> None:
    """With no `on_greeted` it does not greet: another process has."""

    async def announce(features: Features) -> None:
        if listener and on_greeted:
            click.echo(_greeting(settings, listener, await features.sign_up.new_setup_secret()))
            on_greeted()
        log.info("started")
        # What start-up made lives for ever, so the collector need not look at it again.
        trim_memory()
        gc.freeze()

    async def run() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _begin_stopping, stop)
        await provide_service(settings, listener, has_worker, stop, announce, is_alone=is_alone)

    log_as_json(settings.log_level)
    # A request that needs the interpreter back from the writer thread waits this long at most.
    sys.setswitchinterval(0.001)
    # By default a long list sets off many collections, and soon one of everything.
    gc.set_threshold(10_000)
    uvloop.run(run())
    log.info("stopped")


async def provide_service(
    settings: Settings,
    listener: socket.socket | None,
    has_worker: bool,
    stop: asyncio.Event,
    on_ready: Callable[[Features], Awaitable[None]],
    clock: Clock = system_clock,
    *,
    is_alone: bool = True,
) -> None:
    # Other processes may be serving from the same database.
    is_alone = is_alone and listener is not None and not settings.database_url
    async with AsyncExitStack() as running:
        features = await running.enter_async_context(open_features(settings, clock))
        await running.enter_async_context(
            features.presence.reporting(is_server=listener is not None, is_worker=has_worker)
        )
        await running.enter_async_context(keeping_up(features))
        if has_worker:
            await running.enter_async_context(receiving_mail(features, _listener_settings(settings)))
            await running.enter_async_context(
                working(features, settings.retention_days, clock, is_alone=is_alone)
            )
        web = create_web(features, web_settings(settings)) if listener else None
        await on_ready(features)
        await (serve_until(stop, web, listener) if web and listener else stop.wait())


def web_settings(settings: Settings) -> WebSettings:
    rate = Rate(settings.rate_limiter_burst, settings.rate_limiter_rps)
    return WebSettings(
        settings.base_url.rstrip("/"),
        settings.env,
        settings.trusted_proxy_count,
        settings.hsts_max_age,
        rate,
        settings.proxy_images_for_apps,
        settings.metrics_token,
    )


def _listener_settings(settings: Settings) -> ListenerSettings:
    return ListenerSettings(
        settings.newsletter_listen_host,
        settings.newsletter_smtp_port,
        settings.newsletter_lmtp_port,
        settings.newsletter_tls_cert,
        settings.newsletter_tls_key,
    )


def _greeting(settings: Settings, listener: socket.socket, setup_secret: str | None) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = settings.base_url.rstrip("/") or f"http://{host}:{port}"
    greeting = f"Leafpost is running at {address}"
    if setup_secret:
        greeting += (
            f"\nCreate your account with this one-time link:\n\n    {address}/setup?token={setup_secret}\n"
        )
    return greeting


def _begin_stopping(stop: asyncio.Event) -> None:
    if not stop.is_set():
        log.info("stopping")
        stop.set()
        # Whatever was acknowledged is on disk, and jobs resume, so a stop that hangs can be cut short.
        deadline = threading.Timer(_STOP_WITHIN_SECONDS, os._exit, [1])
        deadline.daemon = True
        deadline.start()
