"""From a stored submission to a real mail server."""

import base64
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from email import message_from_bytes, policy
from email.header import decode_header, make_header

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from leafpost.infra.mail.letter import Letter, as_message
from tests.support.client import Client, eventually
from tests.support.forms import CONTACT, OWNER, account, form, forms_config
from tests.support.servers import Process, Server
from tests.support.smtp import HANG_UP, SILENCE, SmtpServer

USER, SECRET = "key-0451", 'pä"ss word'
HEADERS = {"From", "To", "Reply-To", "Subject", "Date", "Message-ID", "Auto-Submitted"} | {
    "MIME-Version",
    "Content-Type",
}


class Gateway(Server):
    def __init__(self, folder, smtp, *forms, **more):
        super().__init__(folder / "data", True, **forms_config(folder, smtp, *forms), **more)
        self.visitor = self.stranger()

    def submit(self, name="contact", fields=CONTACT):
        answer = self.visitor.post(f"/forms/{name}", json=fields)
        assert answer.status_code == 200, answer.text

    def tried(self, attempts=1):
        """The latest submission, once it has been tried so often."""

        def latest():
            (found,) = self.run(self.features.submissions.page(None, None, None, 1))
            self.run(self.features.outbox.deliver_due())
            return found.attempts >= attempts and found

        return eventually(latest)


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def start(stack, tmp_path):
    def start(smtp, *forms, **more):
        gateway = Gateway(tmp_path, smtp, *forms, **more)
        stack.callback(gateway.stop)
        return gateway

    return start


@pytest.fixture
def smtp(stack):
    return stack.enter_context(SmtpServer())


@pytest.fixture(scope="module")
def send(tmp_path_factory):
    """Submits, and returns the mail that comes of it."""
    with SmtpServer() as smtp:
        gateway = Gateway(tmp_path_factory.mktemp("mail"), smtp.port)

        def send(name, fields):
            smtp.messages.clear()
            gateway.submit(name, fields)
            return smtp.wait_for(1, seconds=4)[0]  # Before the worker would look by itself.

        yield send
        gateway.stop()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return trusted


def mailboxes(header):
    return [(each.display_name, each.addr_spec) for each in header.addresses]


@pytest.mark.parametrize(
    ("name", "fields", "subject", "heading"),
    [
        pytest.param("contact", CONTACT, "New message from Ann (contact)", "Ann wrote to you", id="contact"),
        pytest.param(
            "contact",
            CONTACT | {"service": "Sales"},
            "[Sales] New message from Ann (contact)",
            "Ann wrote to you about Sales",
            id="service",
        ),
        pytest.param(
            "feedback", {"message": "One\n.\nTwo"}, "New feedback (feedback)", "Feedback", id="feedback"
        ),
        pytest.param(
            "newsletter",
            {"email": "a@example.net"},
            "New subscriber from a@example.net (newsletter)",
            "a@example.net subscribed",
            id="newsletter",
        ),
        pytest.param(
            "generic",
            {"items": "3", "email": "none"},
            "New submission from none (generic)",
            "A form was filled in",
            id="generic",
        ),
    ],
)
def test_each_type_has_its_text_and_html(send, name, fields, subject, heading):
    mail = send(name, fields)

    assert (mail.mail_from, mail.rcpt_tos, mail["Subject"]) == ("site@example.org", [OWNER], subject)
    assert [part.get_content_type() for part in mail.walk()] == [
        "multipart/alternative",
        "text/plain",
        "text/html",
    ]
    page = LexborHTMLParser(mail.html)
    assert mail.text.split("\n")[0] == page.css_first("h1").text() == heading
    assert all(value in mail.text and value in page.text() for value in fields.values())
    assert ("Reply-To" in mail) == ("@" in fields.get("email", ""))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        pytest.param("Ann\r\nBcc: x@example.com", "Ann Bcc: x@example.com", id="line-break"),
        pytest.param("Ann\u2028Bcc:\x85x\x7fy", "Ann Bcc: x y", id="other-breaks"),
        pytest.param('A" <x@example.com>, "\\', 'A" <x@example.com>, "\\', id="quotes"),
        pytest.param(
            "a " * 45 + ", x@example.com, b", "a " * 45 + ", x@example.com, b", id="too-long-for-a-line"
        ),
        pytest.param("é, x@example.com, b", "é, x@example.com, b", id="accent-and-commas"),
        pytest.param("=?utf-8?q?=0ABcc:_x?=", "= ?utf-8?q?=0ABcc:_x?=", id="encoded-word"),
        pytest.param("<img src=x>{{ 7*7 }}", "<img src=x>{{ 7*7 }}", id="markup"),
        pytest.param("山田 太郎", "山田 太郎", id="japanese"),
        pytest.param("علی\u200cرضا", "علی\u200cرضا", id="persian"),
    ],
)
def test_a_visitors_text_stays_text(send, typed, shown):
    mail = send("contact", CONTACT | {"name": typed, "message": typed, "<b>": typed, "to": "x@example.com"})

    assert (mail.rcpt_tos, mail["To"], set(mail)) == ([OWNER], OWNER, HEADERS)
    assert mailboxes(mail["Reply-To"]) == [(shown, "ann@example.net")]
    assert mail["Subject"] == f"New message from {shown} (contact)"
    assert mail.raw.isascii()
    page = LexborHTMLParser(mail.html)
    assert not page.css("img, b")
    assert typed.replace("\r", "") in page.css_first("p").text()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*'"\\,;:<>@()=? \r\n\0é😀', "x@example.com", "word " * 9, "Я" * 40])).map(
        "".join
    )
)
def test_no_name_or_subject_adds_a_header_or_an_address(text):
    letter = Letter([OWNER], text, "", "", "key", 0, (text, "ann@example.net"))

    raw = as_message(letter, "site@example.org", has_utf8=False)

    mail = message_from_bytes(raw, policy=policy.default)
    assert sorted(mail) == sorted(HEADERS)
    assert [address for _, address in mailboxes(mail["Reply-To"])] == ["ann@example.net"]
    assert raw.isascii()
    assert max(map(len, raw.split(b"\r\n"))) <= 998
    assert b"\n" not in raw.replace(b"\r\n", b"")


def test_long_headers_in_another_script_come_out_whole(send):
    name = "Александра Константиновна Преображенская, отдел продаж"

    mail = send("contact", CONTACT | {"name": name})

    assert mail["Subject"] == f"New message from {name} (contact)"
    assert str(make_header(decode_header(dict(mail.raw_items())["Reply-To"]))) == f"{name} <ann@example.net>"


@pytest.mark.parametrize(
    ("has_utf8", "address", "reply_to", "options"),
    [
        pytest.param(True, "ann@bücher.de", "Ann <ann@xn--bcher-kva.de>", [], id="domain"),
        pytest.param(False, "ann@bücher.de", "Ann <ann@xn--bcher-kva.de>", [], id="domain-old-server"),
        pytest.param(True, "用户@example.net", "Ann <用户@example.net>", ["SMTPUTF8"], id="mailbox"),
        pytest.param(False, "用户@example.net", None, [], id="mailbox-old-server"),
    ],
)
def test_a_visitors_address_in_any_script(stack, start, has_utf8, address, reply_to, options):
    smtp = stack.enter_context(SmtpServer(smtputf8=has_utf8))

    start(smtp.port).submit("contact", CONTACT | {"email": address})

    (mail,) = smtp.wait_for(1)
    assert (mail["Reply-To"], mail.options, mail.raw.isascii()) == (reply_to, options, not options)
    assert f"email: {address}" in mail.text


@pytest.mark.parametrize(("has_utf8", "status"), [(True, "sent"), (False, "refused")])
def test_the_owners_addresses_in_any_script(stack, start, has_utf8, status):
    smtp = stack.enter_context(SmtpServer(smtputf8=has_utf8))
    gateway = start(
        account(smtp.port, sender="Café <site@bücher.de>"), form(to=["Zoë <zoë@example.org>", OWNER])
    )

    gateway.submit()

    assert gateway.tried().status == status
    assert [(mail["From"], mail["To"], mail.rcpt_tos) for mail in smtp.messages] == has_utf8 * [
        ("Café <site@xn--bcher-kva.de>", f"Zoë <zoë@example.org>, {OWNER}", ["zoë@example.org", OWNER])
    ]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_signs_in_over_tls(stack, start, authority, security):
    smtp = stack.enter_context(SmtpServer(security, authority.issue_cert("127.0.0.1"), (USER, SECRET)))

    start(account(smtp.port, security=security, user=USER, password=SECRET)).submit()

    assert (smtp.wait_for(1)[0].is_tls, smtp.logins) == (True, [(USER, SECRET)])


@pytest.mark.parametrize(
    ("wanted", "offered", "certificate", "error"),
    [
        pytest.param("starttls", "starttls", "other name", "certificate is not valid", id="starttls-name"),
        pytest.param(
            "starttls", "starttls", "other issuer", "certificate is not valid", id="starttls-issuer"
        ),
        pytest.param("tls", "tls", "other name", "certificate is not valid", id="tls-name"),
        pytest.param("tls", "tls", "other issuer", "certificate is not valid", id="tls-issuer"),
        pytest.param(None, "none", "other name", "STARTTLS", id="starttls-not-offered"),
        pytest.param("tls", "none", "other name", "Check `security` and `port`", id="tls-not-offered"),
    ],
)
def test_nothing_is_sent_without_verified_tls(stack, start, authority, wanted, offered, certificate, error):
    issuer, name = (authority, "mail.test") if certificate == "other name" else (trustme.CA(), "127.0.0.1")
    smtp = stack.enter_context(SmtpServer(offered, issuer.issue_cert(name), (USER, SECRET)))
    gateway = start(account(smtp.port, security=wanted, user=USER, password=SECRET))

    gateway.submit()

    tried = gateway.tried()
    assert (tried.status, smtp.logins, smtp.seen["MAIL"]) == ("waiting", [], 0)
    assert error in tried.error


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    with SmtpServer(login=(USER, SECRET)) as smtp:
        gateway = Gateway(tmp_path_factory.mktemp("scripted"), account(smtp.port, user=USER, password=SECRET))
        yield smtp, gateway
        gateway.stop()


@pytest.mark.parametrize(
    ("step", "reply", "status", "error"),
    [
        ("EHLO", "421 Busy", "waiting", "answered 421: Busy"),
        ("EHLO", "554 Not you", "waiting", "lacks something that is needed"),
        ("EHLO", HANG_UP, "waiting", "hung up"),
        ("AUTH", "454 Later", "waiting", "user name and password (454)"),
        ("AUTH", f"535 No {USER} {SECRET}", "waiting", "user name and password (535)"),
        ("MAIL", "451 Later", "waiting", "answered 451: Later"),
        ("MAIL", f"553 Not owned by {USER} ({SECRET})", "waiting", "answered 553: Not owned by … (…)"),
        ("RCPT", "450 Greylisted", "waiting", "answered 450: Greylisted"),
        ("RCPT", "530 Sign in first", "waiting", "answered 530"),
        ("RCPT", "550 No such box", "refused", "answered 550: No such box"),
        ("DATA", "452 Disk\0full", "waiting", "answered 452: Disk full"),
        ("DATA", "554 Spam", "refused", "answered 554: Spam"),
        ("DATA", HANG_UP, "waiting", "hung up"),
        ("DATA", SILENCE, "waiting", "did not answer in time"),
    ],
)
def test_a_failure_at_any_step_keeps_the_message(scripted, caplog, monkeypatch, step, reply, status, error):
    smtp, gateway = scripted
    smtp.stop()
    smtp.start()
    smtp.messages.clear()
    smtp.offered.clear()
    smtp.reply(step, reply, reply)  # AUTH is tried by two mechanisms.
    caplog.set_level(logging.DEBUG, "leafpost")
    if reply == SILENCE:
        monkeypatch.setattr("leafpost.infra.mail.mailer._TIMEOUT_SECONDS", 1)

    gateway.submit()

    failed = gateway.tried()
    smtp.reply(step)
    assert (failed.status, smtp.messages) == (status, [])
    assert error in failed.error
    logged = str([vars(record) for record in caplog.records if record.name.startswith("leafpost")])
    assert error in logged
    assert not any(secret in logged for secret in (USER, SECRET, base64.b64encode(SECRET.encode()).decode()))
    gateway.skip(5)
    if status == "refused":
        gateway.run(gateway.features.submissions.retry(failed.id))
    assert gateway.tried(1 if status == "refused" else 2).status == "sent"
    assert (len(smtp.messages), len(smtp.offered)) == (1, 2 if step == "DATA" else 1)
    assert len({(mail["Message-ID"], mail["Date"]) for mail in smtp.offered}) == 1


@pytest.mark.parametrize(
    ("reply", "status", "reached"),
    [
        pytest.param("550 Gone", "refused", [[OWNER]], id="gone"),
        pytest.param("450 Later", "waiting", [], id="put-off"),
    ],
)
def test_a_recipient_who_is_gone_keeps_no_mail_from_the_others(smtp, start, reply, status, reached):
    gateway = start(smtp.port, form(to=["old@example.org", OWNER]))
    smtp.reply("RCPT", reply)

    gateway.submit()

    tried = gateway.tried()
    assert (tried.status, [mail.rcpt_tos for mail in smtp.messages]) == (status, reached)
    assert ("all but old@example.org" in tried.error) == bool(reached)


@pytest.mark.parametrize("reply", [HANG_UP, "421 Too many messages", "451 Too many messages"])
def test_a_stale_connection_is_replaced_at_once(smtp, start, reply):
    gateway = start(smtp.port)
    smtp.stop()
    for _ in range(3):
        gateway.submit()
    gateway.tried()
    smtp.reply("MAIL", None, reply)
    smtp.start()

    gateway.run(gateway.features.outbox.hurry())
    gateway.run(gateway.features.outbox.deliver_due())

    assert len(smtp.wait_for(3, seconds=3)) == 3
    assert smtp.seen["connection"] == 2


@pytest.mark.parametrize("reply", [SILENCE, "550 Not this sender"])
def test_a_dead_account_holds_up_no_other_on_its_server(smtp, start, reply):
    gateway = start(smtp.port, form(), form("generic", smtp=account(smtp.port, sender="news@example.org")))
    smtp.reply("MAIL", reply)
    gateway.submit()
    eventually(lambda: smtp.seen["MAIL"])

    gateway.submit("generic")

    assert smtp.wait_for(1, seconds=4)[0].mail_from == "news@example.org"


def test_a_start_retries_all_that_waits_by_the_mended_settings(smtp, start, database_url):
    smtp.reply("MAIL", "550 Not this sender")
    gateway = start(smtp.port, DATABASE_URL=database_url)
    gateway.skip(3_600)
    gateway.submit()
    gateway.tried()
    gateway.stop()

    start(
        account(smtp.port, sender="right@example.org"), form(to="new@example.org"), DATABASE_URL=database_url
    )

    assert [(mail.mail_from, mail.rcpt_tos) for mail in smtp.wait_for(1)] == [
        ("right@example.org", ["new@example.org"])
    ]


def test_a_thousand_messages_survive_an_outage_and_a_kill(smtp, tmp_path):
    smtp.stop()
    with Process(tmp_path / "data", **forms_config(tmp_path, smtp.port)) as process:
        with Client(process.origin) as visitor, ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda n: visitor.post("/forms/generic", json={"name": f"n{n}"}), range(1_000))
            assert {answer.status_code for answer in answers} == {200}
        time.sleep(0.5)  # Mail that is being tried at the kill would wait for its lease.
        process.kill()
        smtp.start()
        process.start()

        mails = smtp.wait_for(1_000, seconds=180)

    assert sorted(mail["Subject"] for mail in mails) == sorted(
        f"New submission from n{n} (generic)" for n in range(1_000)
    )
    assert len({mail["Message-ID"] for mail in mails}) == 1_000
