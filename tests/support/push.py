"""A browser and its push service in one, from RFC 8291 and RFC 8292, without the sender's libraries."""

import json
import os
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.site import Reply

LONGEST_BODY = 4096


class PushReceiver:
    def __init__(self, site, path="/push"):
        self._site, self._path = site, path
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": _encoded(self._point), "auth": _encoded(self._auth)}
        self.subscription = {"endpoint": site.url(path), "keys": keys}
        site[path] = Reply(status=201)

    def register(self, client, **more):
        return client.data(
            "/api/notifications/browser", "PUT", {"name": "Browser", **self.subscription, **more}
        )

    def messages(self):
        return [json.loads(self._decrypted(seen.body)) for seen in self._site.requests(self._path)]

    def _decrypted(self, body):
        assert len(body) <= LONGEST_BODY
        salt, record_size, id_length = body[:16], int.from_bytes(body[16:20]), body[20]
        sender, record = body[21 : 21 + id_length], body[21 + id_length :]
        assert len(record) <= record_size
        shared = self._key.exchange(ec.ECDH(), _public_key(sender))
        material = HKDF(SHA256(), 32, self._auth, b"WebPush: info\0" + self._point + sender).derive(shared)
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(material)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(material)
        padded = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
        assert padded.endswith(b"\2")
        return padded[:-1]


def vapid_claims(seen, server_key):
    """Raises unless the request was signed with the key that the browser subscribed with."""
    token, key = re.fullmatch(r"vapid t=(\S+), k=(\S+)", seen.headers["authorization"]).groups()
    assert key == server_key
    header, claims, signature = map(_decoded, token.split("."))
    assert json.loads(header) == {"typ": "JWT", "alg": "ES256"}
    _public_key(_decoded(key)).verify(
        encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:])),
        token.rpartition(".")[0].encode(),
        ec.ECDSA(SHA256()),
    )
    return json.loads(claims)


def _public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def _encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text):
    return urlsafe_b64decode(text + "=" * (-len(text) % 4))
