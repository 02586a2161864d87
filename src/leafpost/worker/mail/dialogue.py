"""One sender's connection.

DATA is read here. aiosmtpd's own refuses the long lines that real newsletters have, keeps an endless
line in memory, and answers only once where LMTP owes an answer for each recipient.
"""

import asyncio
from typing import cast

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, syntax

from leafpost.domain.clock import MINUTE
from leafpost.domain.limits import KIB, MAIL_BYTES, in_words
from leafpost.worker.mail.certificate import Certificate
from leafpost.worker.mail.reception import Reception
from leafpost.worker.mail.room import Room

_SECONDS_FOR_A_COMMAND, _SECONDS_FOR_A_MESSAGE, _SECONDS_IN_ALL = 2 * MINUTE, 10 * MINUTE, 20 * MINUTE
_CALLS_OF_EACH_COMMAND = 500
_END = b"\r\n.\r\n"
# A line of one dot travels as two, so a message can grow by a third on its way.
_MOST_SENT = MAIL_BYTES * 4 // 3 + 2 * len(_END)
_TOO_LARGE = f"552 5.3.4 A message may be at most {in_words(MAIL_BYTES)}."
_NO_ROOM = "452 4.3.1 Too much mail is coming in. Try again later."


class SmtpDialogue(SMTP):
    line_length_limit = 64 * KIB

    def __init__(self, reception: Reception, room: Room, certificate: Certificate, domain: str) -> None:
        super().__init__(
            reception,
            data_size_limit=MAIL_BYTES,
            enable_SMTPUTF8=True,
            hostname=domain,
            ident="Leafpost",
            tls_context=certificate.context(),
            timeout=_SECONDS_FOR_A_COMMAND,
            auth_exclude_mechanism=("LOGIN", "PLAIN"),
            command_call_limit=_CALLS_OF_EACH_COMMAND,
            loop=asyncio.get_running_loop(),
        )
        self._reception = reception
        self._room = room
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        """Called again after STARTTLS."""
        if self._deadline is None:
            self._socket = cast(asyncio.Transport, transport)
            if not self._room.admit(self._socket):
                self._socket.write(b"421 4.7.0 Too many connections. Try again later.\r\n")
                self._socket.close()
                return
            self._deadline = self.loop.call_later(_SECONDS_IN_ALL, self._socket.abort)
        super().connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._room.leave(self._socket)
            super().connection_lost(error)

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:  # noqa: N802
        addresses = self.envelope.rcpt_tos if self.envelope else []
        if arg or not addresses:
            await self.push("501 5.5.4 Syntax: DATA" if arg else "503 5.5.1 There is no recipient.")
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        self._reset_timeout(_SECONDS_FOR_A_MESSAGE)
        try:
            raw, refusal = await self._read_message()
            answers = [refusal] * len(addresses) if refusal else await self._reception.deliver(addresses, raw)
        finally:
            self._room.hold(self._socket, 0)
            self._set_post_data_state()  # type: ignore[no-untyped-call]
        self._reset_timeout()
        for answer in self._spoken(answers):
            await self.push(answer)

    def _spoken(self, answers: list[str]) -> list[str]:
        """One answer stands for all. Asking for it again harms nobody who has the message already."""
        return [min(answers, key=lambda answer: "425".index(answer[0]))]

    async def _read_message(self) -> tuple[bytes, str | None]:
        """The message, or why it is refused. Either way it is read to its end."""
        # With the line end of DATA put back, even an empty message ends in the whole of _END.
        self._reader._buffer[:0] = b"\r\n"  # type: ignore[attr-defined]
        kept, piece, size, refusal = bytearray(), b"", 0, None
        while not piece.endswith(_END):
            try:
                piece = await self._reader.readuntil(_END)
            except asyncio.LimitOverrunError as overrun:
                piece = await self._reader.read(overrun.consumed)
            size += len(piece)
            if size <= _MOST_SENT and not refusal and self._room.hold(self._socket, size):
                kept += piece
            else:
                refusal = _TOO_LARGE if size > _MOST_SENT else _NO_ROOM
                self._room.hold(self._socket, 0)
                kept.clear()
        raw = bytes(kept[:-3].replace(b"\r\n.", b"\r\n")[2:])
        return raw, _TOO_LARGE if len(raw) > MAIL_BYTES else refusal


class LmtpDialogue(SmtpDialogue, LMTP):
    def _spoken(self, answers: list[str]) -> list[str]:
        return answers
