"""Handing letters to SMTP servers. A connection is kept for a moment, for the next letter."""

import asyncio
import ssl
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from leafpost.domain.errors import RemoteError
from leafpost.infra.mail.account import SmtpAccount
from leafpost.infra.mail.letter import Letter, addresses_in, as_message, domain_of, printable
from leafpost.infra.outbox import DestinationDownError, RefusedError

if TYPE_CHECKING:
    from aiosmtplib import SMTP, SMTPResponseException

_TIMEOUT_SECONDS, _IDLE_SECONDS = 60, 2
# Closing down, and "sign in first". At whichever step they come, they are not about the letter.
_ABOUT_THE_ACCOUNT = (421, 530)


class Mailer:
    def __init__(self) -> None:
        self._idle: dict[SmtpAccount, tuple[SMTP, asyncio.TimerHandle]] = {}

    async def send(self, account: SmtpAccount, letter: Letter) -> None:
        """Raises RefusedError if this letter will never be taken, DestinationDownError if none is for now."""
        import aiosmtplib

        try:
            if kept := self._reuse(account):
                # The server may have tired of this connection, which says nothing of a new one.
                with suppress(aiosmtplib.SMTPSenderRefused, aiosmtplib.SMTPServerDisconnected):
                    return await self._send_by(kept, account, letter)
            await self._send_by(self._client(account), account, letter)
        except (aiosmtplib.SMTPException, OSError) as error:
            raise _explained(error, account) from None

    async def close(self) -> None:
        for account in list(self._idle):
            self._drop(account)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    async def _send_by(self, smtp: "SMTP", account: SmtpAccount, letter: Letter) -> None:
        try:
            if not smtp.is_connected:
                await smtp.connect()
            if smtp.is_ehlo_or_helo_needed:
                await smtp.ehlo()
            await _transmit(smtp, account, letter)
        except BaseException:
            smtp.close()
            raise
        self._drop(account)
        self._idle[account] = smtp, asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._drop, account)

    def _client(self, account: SmtpAccount) -> "SMTP":
        from aiosmtplib import SMTP

        return SMTP(
            hostname=account.host,
            port=account.dialled_port,
            use_tls=account.security == "tls",
            # True, not the library's default: that one goes on in clear text if STARTTLS is not offered.
            start_tls=account.security == "starttls",
            tls_context=None if account.security == "none" else self._tls,
            username=account.user or None,
            password=account.password if account.user else None,
            local_hostname=domain_of(account.from_address),
            timeout=_TIMEOUT_SECONDS,
        )

    def _reuse(self, account: SmtpAccount) -> "SMTP | None":
        if kept := self._idle.pop(account, None):
            kept[1].cancel()
        return kept[0] if kept and kept[0].is_connected else None

    def _drop(self, account: SmtpAccount) -> None:
        if (smtp := self._reuse(account)) and smtp.protocol:
            smtp.protocol.write(b"QUIT\r\n")
            smtp.close()


async def _transmit(smtp: "SMTP", account: SmtpAccount, letter: Letter) -> None:
    from aiosmtplib import SMTPRecipientRefused

    has_utf8 = smtp.supports_extension("smtputf8")
    addresses = addresses_in(letter, account.from_header)
    sender, *recipients = addresses[: 1 + len(letter.to)]
    if not has_utf8 and not all(map(str.isascii, (sender, *recipients))):
        raise RefusedError("The mail server takes no addresses outside ASCII (it lacks SMTPUTF8).")
    is_utf8 = has_utf8 and not all(map(str.isascii, addresses))
    encoding = "utf-8" if is_utf8 else "ascii"
    # Step by step: the library's `sendmail` goes on without a recipient who is only put off for now.
    await smtp.mail(sender, options=["SMTPUTF8"] if is_utf8 else [], encoding=encoding)
    refusals = []
    for recipient in recipients:
        try:
            await smtp.rcpt(recipient, encoding=encoding)
        except SMTPRecipientRefused as error:
            if not _is_final(error):
                raise
            refusals.append(error)
    if len(refusals) == len(recipients):
        raise refusals[0]
    await smtp.data(as_message(letter, account.from_header, has_utf8=has_utf8))
    if refusals:
        left_out = ", ".join(error.recipient for error in refusals)
        raise RefusedError(f"It went to all but {left_out}. {_answer(refusals[0], account)}")


def _is_final(error: "SMTPResponseException") -> bool:
    return error.code >= 500 and error.code not in _ABOUT_THE_ACCOUNT


def _answer(error: "SMTPResponseException", account: SmtpAccount) -> str:
    said = error.message
    # Some providers' user names are secret keys.
    for secret in (account.password, account.user):
        if secret and secret != account.from_address:
            said = said.replace(secret, "…")
    return f"The mail server answered {error.code}: {printable(said)[:200]}"


def _explained(error: Exception, account: SmtpAccount) -> RemoteError:
    import aiosmtplib as library

    if isinstance(error, library.SMTPAuthenticationError):
        return DestinationDownError(
            f"The mail server did not accept the user name and password ({error.code})."
        )
    if isinstance(error, library.SMTPResponseException):
        # A refusal before the recipient is about the account, which its operator can mend.
        is_about_letter = isinstance(error, library.SMTPRecipientRefused | library.SMTPDataError)
        if not is_about_letter or error.code in _ABOUT_THE_ACCOUNT:
            return DestinationDownError(_answer(error, account))
        return (RefusedError if _is_final(error) else RemoteError)(_answer(error, account))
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
