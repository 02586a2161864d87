import click

from leafpost.cli.running import config_option, settings_from


@click.command()
@click.option("--host", metavar="ADDRESS", help="Listen here.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="[default: 4000]")
@click.option("--no-worker", is_flag=True, help="Leave polling and housekeeping to `leafpost worker`.")
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=1,
    metavar="N",
    help="Serve from N processes.  [default: 1]",
)
@config_option
def serve(host: str | None, port: int | None, no_worker: bool, workers: int, config: str | None) -> None:
    """Run the web app, the APIs and the worker."""
    settings = settings_from(config)

    from msgspec import structs

    from leafpost.cli.service import run_service, run_several
    from leafpost.web.server import listen

    settings = structs.replace(settings, listen_host=host or settings.listen_host, port=port or settings.port)
    with listen(settings.listen_host, settings.port) as listener:
        if workers == 1:
            run_service(settings, listener, has_worker=not no_worker)
        else:
            run_several(settings, listener, workers, has_worker=not no_worker)


@click.command()
@config_option
def worker(config: str | None) -> None:
    """Poll feeds and do the housekeeping, without serving."""
    settings = settings_from(config)

    from leafpost.cli.service import run_service

    run_service(settings, None, has_worker=True)
