"""A real SMTP server on loopback, which keeps what it is sent and answers as a test tells it to."""

import asyncio
import socket
import ssl
import time
from collections import Counter
from email import message_from_string, policy
from email.message import EmailMessage
from threading import Thread

from aiosmtpd.smtp import SMTP, AuthResult

HANG_UP, SILENCE = "hang up", "silence"


class Mail(EmailMessage):
    """A parsed message, with `mail_from`, `rcpt_tos`, `options`, `raw` and `is_tls`."""

    @property
    def text(self):
        return self.get_body("plain").get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.get_body("html").get_content().replace("\r\n", "\n")


class SmtpServer:
    """`security` other than "none" needs a trustme `certificate`; `login` is a user name and a password."""

    def __init__(self, security="none", certificate=None, login=None, smtputf8=True):
        self.messages = []
        self.offered = []
        """Every message that was read to its end, whatever the reply."""
        self.logins = []
        self.seen = Counter()
        """How often each step was reached."""
        self.port = 0
        self._security, self._login, self._smtputf8 = security, login, smtputf8
        self._script, self._sessions, self._listener, self._tls = {}, [], None, None
        if certificate:
            self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(self._tls)
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self):
        self._run(self._listen())

    def stop(self):
        """Hangs up on everyone. `start` listens on the same port again."""
        self._run(self._stop())

    def reply(self, step, *replies):
        """The next answers to EHLO, AUTH, MAIL, RCPT or DATA: "451 Later", HANG_UP, SILENCE or None."""
        self._script[step] = list(replies)

    def wait_for(self, count, seconds=20):
        """All messages, once there are at least so many."""
        deadline = time.monotonic() + seconds
        while len(self.messages) < count:
            assert time.monotonic() < deadline, f"{len(self.messages)} of {count} messages arrived"
            time.sleep(0.01)
        return list(self.messages)

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(10)

    def _bound(self):
        bound = socket.socket()
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(("127.0.0.1", self.port))
        self.port = bound.getsockname()[1]
        return bound

    async def _listen(self):
        tls = self._tls if self._security == "tls" else None
        self._listener = await self._loop.create_server(self._session, sock=self._bound(), ssl=tls)

    async def _stop(self):
        self._listener.close()
        for session in self._sessions:
            if session.transport:
                session.transport.abort()
        self._sessions.clear()
        await asyncio.sleep(0.01)
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _session(self):
        session = SMTP(
            self,
            hostname="mail.test",
            enable_SMTPUTF8=self._smtputf8,
            tls_context=self._tls if self._security == "starttls" else None,
            authenticator=self._authenticate,
            auth_require_tls=False,
            loop=self._loop,
        )
        self.seen["connection"] += 1
        self._sessions.append(session)
        return session

    def _next(self, step):
        self.seen[step] += 1
        return self._script[step].pop(0) if self._script.get(step) else None

    async def _scripted(self, step, server):
        reply = self._next(step)
        if reply == HANG_UP:
            server.transport.abort()
        if reply in (HANG_UP, SILENCE):
            await asyncio.Event().wait()
        return reply

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        if reply := self._next("AUTH"):
            return AuthResult(success=False, handled=False, message=reply)
        return AuthResult(success=self.logins[-1] == self._login, handled=False)

    async def handle_EHLO(self, server, session, envelope, hostname, responses):  # noqa: N802
        session.host_name = hostname
        reply = await self._scripted("EHLO", server)
        return [reply] if reply else responses

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        if self._login and not session.authenticated:
            return "530 Authentication required"
        if reply := await self._scripted("MAIL", server):
            return reply
        envelope.mail_from, envelope.mail_options = address, options
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if reply := await self._scripted("RCPT", server):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        mail = message_from_string(envelope.content.decode(), Mail, policy=policy.default)
        mail.mail_from, mail.rcpt_tos, mail.raw = envelope.mail_from, envelope.rcpt_tos, envelope.content
        mail.options = envelope.mail_options
        mail.is_tls = server.transport.get_extra_info("ssl_object") is not None
        self.offered.append(mail)
        if reply := await self._scripted("DATA", server):
            return reply
        self.messages.append(mail)
        return "250 OK"
