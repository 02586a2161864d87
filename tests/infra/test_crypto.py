import re

import pytest

from leafpost.infra.crypto import Passwords, Signer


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
