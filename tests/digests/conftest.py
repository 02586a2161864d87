import pytest
from sqlalchemy import delete, update

from leafpost.schema.accounts import users
from leafpost.schema.digests import digest_letters
from leafpost.schema.infra import outbox
from tests.support.databases import empty_database
from tests.support.digests import DigestServer
from tests.support.smtp import SmtpServer


@pytest.fixture(scope="session")
def digest_server(database_kind, tmp_path_factory):
    with empty_database(database_kind) as url, SmtpServer() as smtp:
        running = DigestServer(tmp_path_factory.mktemp("digests"), smtp, DATABASE_URL=url)
        yield running
        running.stop()


@pytest.fixture
def post(digest_server):
    """The shared server, with no mail waiting and nobody else to send any to."""
    yield digest_server

    def clear(connection):
        connection.run(update(users).values(digest_frequency="never"))
        connection.run(delete(digest_letters))
        connection.run(delete(outbox))

    async def write():
        await digest_server.features.db.write(clear)

    digest_server.run(write())
