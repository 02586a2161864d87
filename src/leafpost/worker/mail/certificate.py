"""The certificate for STARTTLS. A renewed one is taken up without a restart."""

import logging
import ssl
from pathlib import Path

from leafpost.domain.errors import SetupError

log = logging.getLogger(__name__)


class Certificate:
    def __init__(self, certificate_file: str, key_file: str) -> None:
        if key_file and not certificate_file:
            raise SetupError("NEWSLETTER_TLS_KEY needs its certificate. Set NEWSLETTER_TLS_CERT too.")
        self._files = [Path(certificate_file), Path(key_file or certificate_file)] if certificate_file else []
        self._context: ssl.SSLContext | None = None
        self._changed_at: list[int] = []
        try:
            self._load()
        except OSError as error:
            cause = "they are not a pair in PEM, without a passphrase"
            raise SetupError(
                "NEWSLETTER_TLS_CERT and NEWSLETTER_TLS_KEY cannot be used: "
                f"{cause if isinstance(error, ssl.SSLError) else error.strerror}."
            ) from error

    def context(self) -> ssl.SSLContext | None:
        try:
            self._load()
        except OSError as error:
            log.warning("the renewed certificate for newsletters cannot be used", extra={"error": str(error)})
        return self._context

    def _load(self) -> None:
        changed_at = [file.stat().st_mtime_ns for file in self._files]
        if changed_at != self._changed_at:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            # Without a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(self._files[0], self._files[1], password="")
            self._context, self._changed_at = context, changed_at
