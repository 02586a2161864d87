"""Opening the ports. Nothing of the dialogue is imported unless one is set."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from msgspec import Struct

from leafpost.domain.errors import SetupError
from leafpost.features.catalogue import Features
from leafpost.worker.mail.certificate import Certificate
from leafpost.worker.mail.room import Room


class ListenerSettings(Struct, frozen=True):
    host: str
    smtp_port: int
    lmtp_port: int
    certificate_file: str
    key_file: str


@asynccontextmanager
async def receiving_mail(features: Features, settings: ListenerSettings) -> AsyncIterator[None]:
    async with AsyncExitStack() as closing:
        if settings.smtp_port or settings.lmtp_port:
            await _listen(closing, features, settings)
        yield


async def _listen(closing: AsyncExitStack, features: Features, settings: ListenerSettings) -> None:
    from leafpost.worker.mail.dialogue import LmtpDialogue, SmtpDialogue
    from leafpost.worker.mail.reception import Reception

    domain = features.mail_addresses.domain
    if not domain:
        raise SetupError("To receive newsletters, set NEWSLETTER_DOMAIN to the domain of their addresses.")
    reception = Reception(features.mail_addresses, features.mail_intake)
    certificate, room = Certificate(settings.certificate_file, settings.key_file), Room()
    closing.callback(room.clear)
    for name, port, dialogue in (
        ("NEWSLETTER_SMTP_PORT", settings.smtp_port, SmtpDialogue),
        ("NEWSLETTER_LMTP_PORT", settings.lmtp_port, LmtpDialogue),
    ):
        if port:
            try:
                server = await asyncio.get_running_loop().create_server(
                    partial(dialogue, reception, room, certificate, domain),
                    # asyncio would keep "::" to IPv6, where the web server takes it for every address.
                    None if settings.host == "::" else settings.host,
                    port,
                )
            except OSError as error:
                raise SetupError(_cause(error, name, port, settings.host)) from error
            closing.callback(server.close)


def _cause(error: OSError, name: str, port: int, host: str) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"Port {port} is already in use. Choose another with {name}."
    if error.errno == errno.EACCES:
        return f"Port {port} needs more rights. Choose one above 1023 with {name}, and forward {port} to it."
    return f"Cannot listen on {host}: it is not an address of this machine. Check NEWSLETTER_LISTEN_HOST."
