import pytest
import trustme

from tests.support.databases import empty_database
from tests.support.dovecot import IS_INSTALLED, Dovecot
from tests.support.newsletters import DOMAIN, new_address
from tests.support.servers import Server, free_port


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def listening(database_kind, authority, tmp_path_factory):
    """A server that takes mail, with a worker."""
    folder = tmp_path_factory.mktemp("mail")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    with empty_database(database_kind) as url:
        running = Server(
            folder / "data",
            has_worker=True,
            DATABASE_URL=url,
            NEWSLETTER_DOMAIN=DOMAIN.title(),
            NEWSLETTER_SMTP_PORT=str(free_port()),
            NEWSLETTER_LMTP_PORT=str(free_port()),
            NEWSLETTER_TLS_CERT=str(folder / "tls.pem"),
        )
        running.smtp, running.lmtp = (
            running.settings.newsletter_smtp_port,
            running.settings.newsletter_lmtp_port,
        )
        yield running
        running.stop()


@pytest.fixture
def new_reader(listening):
    """Makes signed-in clients, each with an `address`."""

    def make():
        client = listening.sign_in()
        made = new_address(client)
        client.address, client.address_path = made["address"], f"/api/newsletters/addresses/{made['id']}"
        return client

    return make


@pytest.fixture
def reader(new_reader):
    return new_reader()


@pytest.fixture(scope="session")
def running_dovecot():
    if not IS_INSTALLED:
        pytest.skip("IMAP: dovecot-imapd is not installed")
    with Dovecot() as running:
        yield running


@pytest.fixture
def dovecot(running_dovecot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", running_dovecot.authority)
    return running_dovecot
