"""Handing letters to SMTP servers. A connection is kept for a moment, for the next letter."""

import asyncio
import ssl
from functools import cached_property
from typing import TYPE_CHECKING

from leafpost.domain.errors import RemoteError
from leafpost.infra.mail.account import SmtpAccount
from leafpost.infra.mail.letter import Letter, addresses_in, as_message, ascii_domain
from leafpost.infra.outbox import DestinationDownError, RefusedError

if TYPE_CHECKING:
    from aiosmtplib import SMTP

_TIMEOUT_SECONDS, _IDLE_SECONDS = 60, 2


class Mailer:
    def __init__(self) -> None:
        self._idle: dict[SmtpAccount, tuple[SMTP, asyncio.TimerHandle]] = {}

    async def send(self, account: SmtpAccount, letter: Letter) -> None:
        """Raises RefusedError if this letter will never be taken, DestinationDownError if none is for now."""
        import aiosmtplib

        smtp = self._reuse(account)
        try:
            smtp = smtp or await self._connect(account)
            await _transmit(smtp, account, letter)
        except (aiosmtplib.SMTPException, OSError) as error:
            if smtp:
                smtp.close()
            raise _explained(error, account) from None
        except BaseException:
            if smtp:
                smtp.close()
            raise
        self._drop(account)
        self._idle[account] = smtp, asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._drop, account)

    async def close(self) -> None:
        for account in list(self._idle):
            self._drop(account)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    async def _connect(self, account: SmtpAccount) -> "SMTP":
        from aiosmtplib import SMTP

        smtp = SMTP(
            hostname=account.host,
            port=account.dialled_port,
            use_tls=account.security == "tls",
            # True, not the library's default: that one goes on in clear text if STARTTLS is not offered.
            start_tls=account.security == "starttls",
            tls_context=None if account.security == "none" else self._tls,
            username=account.user or None,
            password=account.password if account.user else None,
            local_hostname=ascii_domain(account.from_address).rpartition("@")[2],
            timeout=_TIMEOUT_SECONDS,
        )
        await smtp.connect()
        if smtp.is_ehlo_or_helo_needed:
            await smtp.ehlo()
        return smtp

    def _reuse(self, account: SmtpAccount) -> "SMTP | None":
        if kept := self._idle.pop(account, None):
            kept[1].cancel()
        return kept[0] if kept and kept[0].is_connected else None

    def _drop(self, account: SmtpAccount) -> None:
        if (smtp := self._reuse(account)) and smtp.protocol:
            smtp.protocol.write(b"QUIT\r\n")
            smtp.close()


async def _transmit(smtp: "SMTP", account: SmtpAccount, letter: Letter) -> None:
    has_utf8 = smtp.supports_extension("smtputf8")
    addresses = addresses_in(letter, account.from_header)
    sender, *recipients = addresses[: 1 + len(letter.to)]
    if not has_utf8 and not all(map(str.isascii, (sender, *recipients))):
        raise RefusedError("The mail server takes no addresses outside ASCII (it lacks SMTPUTF8).")
    is_utf8 = has_utf8 and not all(map(str.isascii, addresses))
    encoding = "utf-8" if is_utf8 else "ascii"
    # Step by step, so that no letter counts as sent while one of its recipients was refused.
    await smtp.mail(sender, options=["SMTPUTF8"] if is_utf8 else [], encoding=encoding)
    for recipient in recipients:
        await smtp.rcpt(recipient, encoding=encoding)
    await smtp.data(as_message(letter, account.from_header, has_utf8=has_utf8))


def _explained(error: Exception, account: SmtpAccount) -> RemoteError:
    import aiosmtplib as library

    if isinstance(error, library.SMTPAuthenticationError):
        return DestinationDownError(
            f"The mail server did not accept the user name and password ({error.code})."
        )
    if isinstance(error, library.SMTPResponseException):
        said = error.message.replace(account.password, "…") if account.password else error.message
        message = f"The mail server answered {error.code}: {' '.join(said.split())[:200]}"
        # A refusal before the recipient is about the account, which its operator can mend.
        if not isinstance(error, library.SMTPRecipientRefused | library.SMTPDataError) or error.code in (
            421,
            530,
        ):
            return DestinationDownError(message)
        return RefusedError(message) if error.code >= 500 else RemoteError(message)
    cause = error if isinstance(error, ssl.SSLError) else error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return DestinationDownError(f"The mail server's certificate is not valid: {cause.verify_message}")
    if isinstance(cause, ssl.SSLError):
        return DestinationDownError("TLS with the mail server failed. Check `security` and `port`.")
    if isinstance(error, library.SMTPTimeoutError):
        return DestinationDownError("The mail server did not answer in time.")
    if isinstance(error, OSError):
        return DestinationDownError("The mail server cannot be reached, or hung up.")
    return DestinationDownError(f"The mail server lacks something that is needed: {error}")
