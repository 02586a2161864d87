import sys

import pytest
import trustme

from leafpost.infra.valkey.link import ValkeyLink
from tests.support.commands import leafpost
from tests.support.servers import free_port
from tests.support.valkey import ValkeyServer


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """With a password, and a second port for TLS whose certificate is for 127.0.0.1."""
    folder, authority, tls_port = tmp_path_factory.mktemp("valkey"), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    own = folder / "own.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    tls = ["--tls-port", str(tls_port), "--tls-cert-file", own, "--tls-key-file", own]
    with ValkeyServer(folder, "--requirepass", "p@ss", "--tls-auth-clients", "no", *tls) as server:
        yield {"port": server.port, "tls": tls_port, "ca": folder / "ca.pem"}


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("url", "error"),
    [
        pytest.param("valkey://:p%40ss@127.0.0.1:{port}", None, id="password"),
        pytest.param("redis://default:p%40ss@127.0.0.1:{port}/3", None, id="redis-with-a-database"),
        pytest.param("valkey://:hunter2@127.0.0.1:{port}", "invalid username-password", id="wrong-password"),
        pytest.param("valkeys://:p%40ss@127.0.0.1:{tls}?ssl_ca_certs={ca}", None, id="tls"),
        pytest.param("rediss://:p%40ss@127.0.0.1:{tls}", "certificate verify failed", id="unknown-authority"),
        pytest.param("rediss://:p%40ss@localhost:{tls}?ssl_ca_certs={ca}", "mismatch", id="another-name"),
    ],
)
async def test_status(guarded, url, error):
    link = ValkeyLink(url.format(**guarded), "test")

    await link.open()
    status = link.status()
    await link.close()

    assert status.is_connected is (error is None)
    assert status.last_error is None if error is None else error in status.last_error
    assert "hunter2" not in str(status)


@pytest.mark.parametrize(
    "url",
    [
        pytest.param("127.0.0.1:{port}", id="no-scheme"),
        pytest.param("valkey://:hunter2/x@127.0.0.1:{port}", id="slash-in-the-password"),
        pytest.param("valkey://127.0.0.1:hunter2", id="password-for-a-port"),
        pytest.param("valkey://:hunter2@127.0.0.1:{port}/zero", id="database-by-name"),
        pytest.param("valkey://:hunter2@127.0.0.1:{port}?decode_responses=1", id="other-option"),
        pytest.param("valkey://:hunter2@127.0.0.1:{port}?ssl_ca_certs=ca.pem", id="tls-option-without-tls"),
    ],
)
def test_a_wrong_url_stops_the_start(tmp_path, guarded, url):
    url = url.format(**guarded)

    code, said = leafpost({"DATA_DIR": str(tmp_path), "VALKEY_URL": url}, "reproject")

    assert (code, "VALKEY_URL" in said, "hunter2" in said) == (1, True, False)


def test_a_missing_extra_stops_the_start(tmp_path, valkey, monkeypatch):
    monkeypatch.setitem(sys.modules, "valkey", None)

    code, said = leafpost({"DATA_DIR": str(tmp_path), "VALKEY_URL": valkey.url}, "reproject")

    assert (code, 'pip install ".[valkey]"' in said) == (1, True)


def test_reproject_says_why_it_did_nothing(tmp_path, valkey):
    settings = {"DATA_DIR": str(tmp_path / "data")}
    assert leafpost(settings, "reproject") == (0, "VALKEY_URL is not set, so there is nothing to rebuild.")
    valkey.kill()

    code, said = leafpost(settings | {"VALKEY_URL": valkey.url}, "reproject")

    assert (code, "Valkey is unavailable" in said) == (1, True)
