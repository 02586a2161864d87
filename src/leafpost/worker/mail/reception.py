"""aiosmtpd's handler: what becomes of recipients and messages, in the protocol's words."""

from aiosmtpd.smtp import SMTP, Envelope, Session, TLSSetupException

from leafpost.domain.errors import ForbiddenError, NotFoundError
from leafpost.features.newsletters.addresses import Addresses
from leafpost.features.newsletters.intake import MailIntake
from leafpost.formats.mail.model import Mail
from leafpost.infra.tasks import log_failure

MOST_RECIPIENTS = 100
_STORED = "250 2.0.0 Stored."


class Reception:
    def __init__(self, addresses: Addresses, intake: MailIntake) -> None:
        self._addresses = addresses
        self._intake = intake

    async def handle_EHLO(  # noqa: N802
        self, server: SMTP, session: Session, envelope: Envelope, hostname: str, offers: list[str]
    ) -> list[str]:
        """Nobody signs in here, and LMTP requires pipelining."""
        session.host_name = hostname
        return [*(line for line in offers[:-1] if not line.startswith("250-AUTH")), "250 PIPELINING"]

    async def handle_RCPT(  # noqa: N802
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if len(envelope.rcpt_tos) >= MOST_RECIPIENTS:
            return f"452 4.5.3 A message may have {MOST_RECIPIENTS} recipients."
        await self._addresses.recipient(address)
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_exception(self, error: Exception) -> str:
        """Only what can never work is refused for good."""
        if isinstance(error, NotFoundError):
            return f"550 5.1.1 {error.message}"
        if isinstance(error, ForbiddenError):
            return f"550 5.7.1 {error.message}"
        if not isinstance(error, ConnectionError | EOFError | TLSSetupException):
            log_failure("receiving mail", error)
        return "451 4.3.0 The message cannot be stored now. Try again later."

    async def deliver(self, addresses: list[str], raw: bytes) -> list[str]:
        """An answer for each address."""
        try:
            mail = await self._intake.read(raw)
        except Exception as error:
            return [await self.handle_exception(error)] * len(addresses)
        return [await self._deliver_to(address, mail) for address in addresses]

    async def _deliver_to(self, address: str, mail: Mail) -> str:
        try:
            await self._intake.store(await self._addresses.recipient(address), mail)
        except Exception as error:
            return await self.handle_exception(error)
        return _STORED
