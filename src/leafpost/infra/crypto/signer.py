import hashlib
import hmac
from base64 import urlsafe_b64encode

_SIGNATURE_BYTES = 18  # A multiple of three needs no padding.


class Signer:
    """Proves that a text came from us: HMAC-SHA256, cut to 24 URL-safe characters."""

    def __init__(self, key: bytes) -> None:
        self._keyed = hmac.new(key, digestmod=hashlib.sha256)

    def sign(self, text: str) -> str:
        mac = self._keyed.copy()
        mac.update(text.encode(errors="surrogatepass"))
        return urlsafe_b64encode(mac.digest()[:_SIGNATURE_BYTES]).decode()

    def verify(self, text: str, signature: str) -> bool:
        return signature.isascii() and hmac.compare_digest(self.sign(text), signature)
