import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.infra.crypto import Keyring, Passwords, SealedValueError, Signer


@pytest.fixture
def path(tmp_path):
    return tmp_path / "keyset.json"


def test_the_first_secret_creates_a_private_keyset_file(path):
    keyring = Keyring(None, path)
    keyring.check()
    assert not path.exists()

    sealed = keyring.pack(b"secret", "feed:1")

    assert b"secret" not in sealed
    assert Keyring(None, path).unpack(sealed, "feed:1") == b"secret"
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o600, [path])


def test_the_setting_takes_the_place_of_the_file(path, tmp_path):
    sealed = Keyring(None, path).pack(b"secret", "a")
    keyring = Keyring(path.read_text(), tmp_path / "unused")

    assert keyring.unpack(sealed, "a") == keyring.unpack(keyring.pack(b"secret", "b"), "b") == b"secret"
    assert not (tmp_path / "unused").exists()


def test_racing_keyrings_agree_on_one_key(path):
    with ThreadPoolExecutor(8) as threads:
        sealed = list(threads.map(lambda _: Keyring(None, path).pack(b"secret", "a"), range(8)))

    assert {Keyring(None, path).unpack(value, "a") for value in sealed} == {b"secret"}


@pytest.mark.parametrize(
    ("change", "context"),
    [
        pytest.param(lambda sealed: sealed, "feed:2", id="moved"),
        pytest.param(lambda sealed: sealed[:-1] + bytes([sealed[-1] ^ 1]), "feed:1", id="altered"),
        pytest.param(lambda sealed: b"", "feed:1", id="empty"),
    ],
)
def test_a_value_opens_only_unchanged_and_in_its_place(path, change, context):
    keyring = Keyring(None, path)
    sealed = keyring.pack(b"secret", "feed:1")

    with pytest.raises(SealedValueError):
        keyring.unpack(change(sealed), context)


def test_a_lost_keyset_is_not_replaced_by_reading(path):
    sealed = Keyring(None, path).pack(b"secret", "a")
    path.unlink()

    with pytest.raises(SealedValueError, match="Restore the keyset"):
        Keyring(None, path).unpack(sealed, "a")
    assert not path.exists()


@pytest.mark.parametrize(
    "text", ["hunter2", "{}", "[]", "1", "null", '{"key": [{"keyId": 1}]}', '{"key": 1}', "é"]
)
def test_a_bad_keyset_stops_the_start(path, text):
    with pytest.raises(SetupError, match="KEYSET is not a Tink AEAD keyset"):
        Keyring(text, path).check()
    path.write_text(text)
    with pytest.raises(SetupError, match=r"keyset\.json is damaged"):
        Keyring(None, path).check()


def test_a_keyset_with_a_damaged_key_stops_the_start(path):
    Keyring(None, path).pack(b"", "")
    keyset = json.loads(path.read_text())
    keyset["key"][0]["keyData"]["value"] = keyset["key"][0]["keyData"]["value"][:20]

    with pytest.raises(SetupError, match="KEYSET"):
        Keyring(json.dumps(keyset), path).check()


def test_an_unreadable_file_stops_the_start(path):
    path.mkdir()

    with pytest.raises(SetupError, match="cannot be read: Is a directory"):
        Keyring(None, path).check()


def test_a_file_that_cannot_be_written(path):
    path.with_name("keyset.json.new").mkdir()

    with pytest.raises(UnavailableError, match="cannot be written"):
        Keyring(None, path).pack(b"secret", "a")


def test_tink_is_not_loaded_without_a_key(path):
    script = (
        "import pathlib, sys; from leafpost.infra.crypto import Keyring;"
        "Keyring(None, pathlib.Path(sys.argv[1])).check(); print('tink' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "False\n"


def test_a_signature_is_a_cut_hmac_sha256():
    # Test case 2 of RFC 4231.
    assert Signer(b"Jefe").sign("what do ya want for nothing?") == "W9zBRr9gdU5qBCQmCJV1x1oA"


def test_a_signature_fits_one_text_and_one_key():
    signer = Signer(b"key")
    signature = signer.sign("é\ud800")

    assert re.fullmatch(r"[\w-]{24}", signature)
    assert signer.verify("é\ud800", signature)
    assert not signer.verify("e", signature)
    assert not Signer(b"other").verify("é\ud800", signature)
    assert not any(signer.verify("é\ud800", wrong) for wrong in ("", signature[:-1], "é" * 24))


@pytest.mark.anyio
async def test_passwords():
    passwords = Passwords()
    stored = await passwords.hash("café １")

    assert stored.startswith("$argon2id$v=19$m=47104,t=1,p=1$")
    assert stored != await passwords.hash("café １")
    assert await passwords.verify(stored, "cafe\u0301 1")
    assert not await passwords.verify(stored, "cafe 1")
    assert not await passwords.verify(stored, "\ud800")
    assert not await passwords.verify(None, "café １")
    assert not await passwords.verify("no hash", "no hash")
