"""Web Push (RFC 8030), encrypted for the browser (RFC 8291) and signed by this server (RFC 8292).

The libraries are imported on first use: most servers never send one.
"""

from base64 import b64decode, urlsafe_b64encode
from typing import TYPE_CHECKING

import msgspec

from leafpost.domain.clock import DAY, HOUR
from leafpost.domain.errors import InvalidFieldError
from leafpost.features.notifications.values import Audience, Notice, Post, Target
from leafpost.features.notifications.wording import card_of
from leafpost.infra.fetch.address import Address

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey

GONE = (404, 410)

_POINT_BYTES, _AUTH_BYTES = 65, 16
_TOKEN_SECONDS = 12 * HOUR
_KEPT_BY_THE_SERVICE_FOR = DAY


def target(endpoint: str, p256dh: str, auth: str) -> Target:
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        point = _decoded(p256dh)
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        is_valid = (len(point), len(_decoded(auth))) == (_POINT_BYTES, _AUTH_BYTES)
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InvalidFieldError("keys", "p256dh must be a P-256 public key and auth 16 bytes, in base64url.")
    return Target(endpoint, auth, p256dh)


def public_key(seed: bytes) -> str:
    """What a browser takes as its `applicationServerKey`."""
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    point = _private_key(seed).public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).decode().rstrip("=")


def post(to: Target, notice: Notice, audience: Audience, seed: bytes, now: int) -> Post:
    import http_ece
    import jwt
    from cryptography.hazmat.primitives.asymmetric import ec

    card = msgspec.structs.asdict(card_of(notice, audience.language))
    body = http_ece.encrypt(
        msgspec.json.encode(card | {"tag": notice.key, "lang": audience.language}),
        private_key=ec.generate_private_key(ec.SECP256R1()),
        dh=_decoded(to.public_key),
        auth_secret=_decoded(to.secret),
    )
    claims = {
        "aud": str(Address.parse(to.url).url.origin()),
        "exp": now + _TOKEN_SECONDS,
        # Apple's service insists on a contact, which must be a mailto: or an https: address.
        "sub": f"https://{audience.origin.partition('://')[2]}",
    }
    headers = {
        "Authorization": f"vapid t={jwt.encode(claims, _private_key(seed), 'ES256')}, k={public_key(seed)}",
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(_KEPT_BY_THE_SERVICE_FOR),
    }
    return Post(to.url, body, headers)


def _private_key(seed: bytes) -> "EllipticCurvePrivateKey":
    from cryptography.hazmat.primitives.asymmetric import ec

    curve = ec.SECP256R1()
    return ec.derive_private_key(int.from_bytes(seed) % (curve.group_order - 1) + 1, curve)


def _decoded(text: str) -> bytes:
    return b64decode(text.rstrip("=") + "=" * (-len(text.rstrip("=")) % 4), altchars=b"-_", validate=True)
