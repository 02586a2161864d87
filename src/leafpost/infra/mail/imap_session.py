"""The blocking IMAP conversation, over a socket that is already connected. It changes nothing."""

import imaplib
import re
import socket
import ssl
from datetime import date

from imap_tools import AND, BaseMailBox
from imap_tools.errors import ImapToolsError, MailboxFolderSelectError

from leafpost.domain.limits import MAIL_BYTES, MIB
from leafpost.infra.mail.imap_errors import (
    MailboxCertificateError,
    MailboxError,
    MailboxFolderError,
    MailboxLoginError,
    MailboxNotEncryptedError,
)

FAILURES = (OSError, ValueError, imaplib.IMAP4.error, ImapToolsError)
_ANSWER_BYTES = MAIL_BYTES + MIB
_SIZE = re.compile(rb"RFC822\.SIZE (\d{1,18})")


class _Client(imaplib.IMAP4):
    """imaplib alone would look the name up again, and read as much as a server cares to announce."""

    def __init__(self, connected: socket.socket, host: str) -> None:
        self._connected = connected
        self._room = _ANSWER_BYTES
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connected

    def send(self, data: bytes) -> None:  # type: ignore[override]
        self._room = _ANSWER_BYTES
        super().send(data)

    def read(self, size: int) -> bytes:
        self._spend(size)
        return super().read(size)

    def readline(self) -> bytes:
        line = super().readline()
        self._spend(len(line))
        return line

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise MailboxError


class Session(BaseMailBox):
    def __init__(self, connected: socket.socket, host: str, is_starttls: bool) -> None:
        context = ssl.create_default_context()
        try:
            if is_starttls:
                self._client = _Client(connected, host)
                if "STARTTLS" not in self._client.capabilities:
                    raise MailboxNotEncryptedError
                self._client.starttls(context)
            else:
                self._client = _Client(context.wrap_socket(connected, server_hostname=host), host)
        except ssl.SSLCertVerificationError as error:
            raise MailboxCertificateError(error.verify_message) from error
        except ssl.SSLError as error:
            raise MailboxNotEncryptedError from error
        super().__init__()

    def _get_mailbox_client(self) -> imaplib.IMAP4:
        return self._client

    def examine(self, username: str, password: str, folder: str) -> int:
        """Opens the folder read-only, and returns its UIDVALIDITY."""
        log_in = self.login if (username + password).isascii() else self.login_utf8
        try:
            log_in(username, password, initial_folder=None)
        except imaplib.IMAP4.abort:
            raise
        except (imaplib.IMAP4.error, ImapToolsError):
            raise MailboxLoginError from None
        try:
            self.folder.set(folder, readonly=True)
        except MailboxFolderSelectError as error:
            raise MailboxFolderError from error
        return _uid(self._client.response("UIDVALIDITY")[1][-1] or b"")

    def uids_after(self, uid: int) -> list[int]:
        # The range holds the newest message even when that is before its start.
        return [found for found in self._search(f"UID {uid + 1}:*") if found > uid]

    def uids_since(self, day: date) -> list[int]:
        return self._search(str(AND(date_gte=day)))

    def size_of(self, uid: int) -> int:
        sizes = (_SIZE.search(part) for part in self._fetch(uid, "RFC822.SIZE") if isinstance(part, bytes))
        return next((int(size[1]) for size in sizes if size), 0)

    def message(self, uid: int) -> bytes:
        """Empty if it has been deleted meanwhile. Some servers understate sizes, so it is cut too."""
        parts = self._fetch(uid, f"BODY.PEEK[]<0.{MAIL_BYTES + 1}>")
        return next((part[1] for part in parts if isinstance(part, tuple)), b"")

    def _search(self, criteria: str) -> list[int]:
        return sorted(map(_uid, self.uids(criteria, charset=None)))

    def _fetch(self, uid: int, item: str) -> list[bytes | tuple[bytes, bytes] | None]:
        status, parts = self._client.uid("FETCH", str(uid), f"({item})")
        if status != "OK":
            raise MailboxError
        return parts


def _uid(digits: str | bytes) -> int:
    if not 0 <= (number := int(digits)) < 2**32:
        raise MailboxError
    return number
