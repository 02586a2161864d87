"""`leafpost serve` with every feature turned on, and stand-ins on loopback for all that it talks to."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw
import psycopg

from bench.harness.shapes import Shape
from bench.harness.usage import processor_seconds
from tests.support.client import Client, eventually
from tests.support.digests import BASE_URL
from tests.support.forms import form, forms_config
from tests.support.models import ModelServer
from tests.support.newsletters import DOMAIN
from tests.support.servers import Process
from tests.support.smtp import SmtpServer

METRICS_TOKEN = "the-token-of-the-benchmark"
_FORMS = (form("contact", owner="reader"), form("newsletter", confirm=True))


class Instance(Process):
    def __init__(
        self, folder: Path, database_url: str, smtp: SmtpServer, model: ModelServer, patience: float
    ) -> None:
        self._patience = patience
        self.folder, self.smtp = folder, smtp
        self.requests: list[tuple[str, str]] = []
        """The method and the path of all that its clients have asked."""
        super().__init__(
            folder / "data",
            DATABASE_URL=database_url,
            BACKUPS_KEPT="0",  # Or a library that was built yesterday would be backed up during a row.
            BASE_URL=BASE_URL,
            REGISTRATION_ENABLED="true",
            METRICS_TOKEN=METRICS_TOKEN,
            NEWSLETTER_DOMAIN=DOMAIN,
            **model.settings,
            **forms_config(folder, smtp.port, *_FORMS),
        )

    def restart(self, **settings: str) -> None:
        self.stop()
        self.environment |= settings
        self.start()

    def stranger(self, **options) -> Client:
        def note(request) -> None:
            self.requests.append((request.method, request.url.path))

        client = Client(self.origin, event_hooks={"request": [note]}, **options)
        client.timeout = self._patience
        return client

    def sign_in(self, username: str) -> Client:
        client = self.stranger()
        assert client.log_in(username).is_success
        return client

    def sql(self, statement: str) -> list[tuple]:
        """For what no interface offers: seeing that background work has ended, and letting time pass."""
        if url := self.environment["DATABASE_URL"]:
            with psycopg.connect(url) as connection:
                cursor = connection.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with closing(apsw.Connection(str(self.data_dir / "leafpost.db"))) as connection:
            connection.set_busy_timeout(60_000)
            return list(connection.execute(statement))

    def await_none(self, rows: str) -> None:
        eventually(lambda: not self.sql(f"SELECT 1 FROM {rows} LIMIT 1"), self._patience)

    def await_jobs(self) -> None:
        self.await_none("jobs WHERE status = 'running'")

    def await_quiet(self) -> None:
        """Until it has stopped using the processor, so that one row does not pay for another."""

        def is_quiet() -> bool:
            before = processor_seconds(self.process.pid)
            time.sleep(0.25)
            return processor_seconds(self.process.pid) - before < 0.005

        eventually(is_quiet, self._patience)


@contextmanager
def instance_in(folder: Path, shape: Shape, database_url: str = "") -> Iterator[Instance]:
    with (
        SmtpServer() as smtp,
        ModelServer() as model,
        Instance(folder, database_url, smtp, model, shape.patience) as started,
    ):
        yield started
