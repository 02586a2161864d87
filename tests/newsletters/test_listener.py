"""The SMTP and LMTP dialogues, over real connections."""

import os
import re
import smtplib
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import trustme

from leafpost.domain.errors import SetupError
from leafpost.infra.db.errors import DatabaseUnavailableError
from tests.support.client import eventually, problem
from tests.support.newsletters import DOMAIN, letter, new_address, send, smtp
from tests.support.servers import Server

LIMIT = 25 * 1024 * 1024


def offer(session, raw, *recipients):
    """Up to the end of the message, with no answer to it read."""
    session.mail("bounces@example.com")
    codes = [session.rcpt(to)[0] for to in recipients]
    assert session.docmd("DATA")[0] == 354
    session.send(re.sub(rb"(?m)^\.", b"..", raw) + b".\r\n")
    return codes


def test_addresses_are_made_renamed_and_revoked(listening, reader):
    other = new_address(reader, "  Shops ")
    reader.data(reader.address_path, "PATCH", {"name": "Blogs"})
    assert send(listening.smtp, reader.address, letter()) == 250

    listed = reader.data("/api/newsletters")

    assert listed["domain"] == DOMAIN
    assert [(each["name"], bool(each["last_used_at"])) for each in listed["addresses"]] == [
        ("Blogs", True),
        ("Shops", False),
    ]
    assert re.fullmatch(r"[a-z2-7]{16}@news\.example\.org", other["address"])
    reader.data(reader.address_path, "DELETE")
    assert send(listening.smtp, reader.address, letter("Issue 2")) == 550
    assert send(listening.smtp, other["address"], letter("Issue 3")) == 250
    assert reader.titles() == ["Issue 3", "Issue 1"]
    assert problem(reader.delete(reader.address_path)) == (404, "NEWSLETTER_ADDRESS_NOT_FOUND")


def test_without_a_domain_there_are_no_addresses(client):
    answer = client.post("/api/newsletters/addresses", json={"name": "A"})

    assert problem(answer) == (409, "NEWSLETTER_DOMAIN_NOT_SET")
    assert client.data("/api/newsletters") == {"domain": None, "addresses": [], "mailboxes": []}


def test_only_our_own_addresses_are_taken(listening, reader):
    secret = reader.address.partition("@")[0]
    cases = {
        "upper-case": (reader.address.upper(), 250),
        "tagged": (f"{secret}+shop@{DOMAIN}", 250),
        "unknown": (f"{'a' * 16}@{DOMAIN}", 550),
        "user-name": (f"{reader.user['username']}@{DOMAIN}", 550),
        "other-domain": (f"{secret}@example.net", 550),
        "relay": ("someone@example.net", 550),
        "percent-relay": (f"someone%example.net@{DOMAIN}", 550),
        "no-domain": (secret, 550),
        "other-script": (f"почта@{DOMAIN}", 550),
    }
    with smtp(listening.smtp) as session:
        session.mail("", ["SMTPUTF8"])
        codes = {name: session.docmd("RCPT", f"TO:<{to}>")[0] for name, (to, _) in cases.items()}

    assert codes == {name: code for name, (_, code) in cases.items()}


def test_a_banned_or_deleted_user_gets_no_mail(listening, reader):
    features, user_id = listening.features, reader.user["id"]
    assert send(listening.smtp, reader.address, letter()) == 250

    with smtp(listening.smtp) as session:
        session.mail("bounces@example.com")
        assert session.rcpt(reader.address)[0] == 250
        listening.run(features.users.set_banned(user_id, True))
        assert session.data(letter("Issue 2"))[0] == 550
    assert send(listening.smtp, reader.address, letter("Issue 2")) == 550
    listening.run(features.users.set_banned(user_id, False))
    assert send(listening.smtp, reader.address, letter("Issue 2")) == 250
    listening.run(features.erasure.erase(user_id))
    assert send(listening.smtp, reader.address, letter("Issue 3")) == 550


@pytest.mark.parametrize(
    ("body", "text"),
    [
        pytest.param(b"a\r\n.\r\n..b\r\nThe end.\r\n", "a . ..b The end.", id="dots"),
        pytest.param(b"word " * 30_000 + b"end\r\n", "word " * 30_000 + "end", id="one-long-line"),
        pytest.param("Café\r\n".encode(), "Café", id="eight-bits"),
    ],
)
def test_a_message_arrives_as_it_was_written(listening, reader, body, text):
    raw = b"Subject: Raw\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + body

    assert send(listening.smtp, reader.address, raw) == 250

    assert " ".join(re.sub("<[^>]*>", "", reader.article("Raw")["content"]).split()) == text


def test_only_a_dot_between_whole_line_ends_ends_a_message(listening, reader):
    with smtp(listening.smtp) as session:
        session.mail("bounces@example.com")
        session.rcpt(reader.address)
        session.docmd("DATA")
        session.send(b"Subject: One\r\n\r\nA\n.\nB\n.\r\nRSET\r\n.\r\n")

        assert (session.getreply()[0], session.noop()) == (250, (250, b"OK"))
    assert "RSET" in reader.article("One")["content"]


def test_an_empty_message_ends_at_once(listening, reader):
    with smtp(listening.smtp) as session:
        offer(session, b"", reader.address)

        assert (session.getreply()[0], reader.titles()) == (250, ["✉"])


def test_mail_past_the_limit_is_refused_and_the_connection_goes_on(listening, new_reader):
    first, second = new_reader(), new_reader()
    with smtp(listening.lmtp, smtplib.LMTP) as session:
        assert session.esmtp_features["size"] == str(LIMIT)
        assert session.mail("bounces@example.com", [f"SIZE={LIMIT + 1}"])[0] == 552
        session.mail("bounces@example.com")
        assert [session.rcpt(each.address)[0] for each in (first, second)] == [250, 250]
        session.docmd("DATA")
        session.send(b"x" * (LIMIT - 1) + b"\r\n.\r\n")

        assert [session.getreply() for _ in range(2)] == [
            (552, b"5.3.4 A message may be at most 25 MiB.")
        ] * 2
        offer(session, letter(), first.address)
        assert session.getreply()[0] == 250
    assert (first.titles(), second.titles()) == (["Issue 1"], [])


@pytest.mark.parametrize(
    ("protocol", "answers"),
    [
        pytest.param(smtplib.SMTP, [250], id="smtp"),
        pytest.param(smtplib.LMTP, [250, 550, 250, 250], id="lmtp"),
    ],
)
def test_several_recipients(listening, new_reader, protocol, answers):
    first, revoked, last = new_reader(), new_reader(), new_reader()
    recipients = [first.address, revoked.address, "nobody@example.net", last.address, last.address.upper()]
    with smtp(listening.lmtp if protocol is smtplib.LMTP else listening.smtp, protocol) as session:
        session.mail("bounces@example.com")
        assert [session.rcpt(to)[0] for to in recipients] == [250, 250, 550, 250, 250]
        revoked.data(revoked.address_path, "DELETE")
        session.docmd("DATA")
        session.send(letter() + b".\r\nQUIT\r\n")

        assert [session.getreply()[0] for _ in range(len(answers) + 1)] == [*answers, 221]
    assert [each.titles() for each in (first, revoked, last)] == [["Issue 1"], [], ["Issue 1"]]


@pytest.mark.parametrize("failing", ["read", "write_bulk"])
def test_while_the_database_is_down_senders_are_told_to_come_back(listening, reader, monkeypatch, failing):
    async def down(*_):
        raise DatabaseUnavailableError

    with monkeypatch.context() as outage:
        outage.setattr(listening.features.db, failing, down)
        assert send(listening.smtp, reader.address, letter()) == 451

    assert reader.titles() == []
    assert (send(listening.smtp, reader.address, letter()), reader.titles()) == (250, ["Issue 1"])


def test_a_message_that_was_cut_off_is_not_stored(listening, reader):
    session = smtp(listening.smtp)
    session.mail("bounces@example.com")
    session.rcpt(reader.address)
    session.docmd("DATA")
    session.send(letter("Half"))
    session.close()

    assert (send(listening.smtp, reader.address, letter()), reader.titles()) == (250, ["Issue 1"])


def test_a_message_delivered_twice_appears_once(listening, reader):
    other = new_address(reader)["address"]
    named, nameless = letter("Named", Message_ID="<1@example.com>"), letter("Nameless")
    deliveries = [
        *[(reader.address, raw) for raw in (named, named, nameless, nameless)],
        (other, b"Received: from relay.example.net\r\n" + named),
        (reader.address, letter("Same id", Message_ID="<1@example.com>")),
    ]

    with ThreadPoolExecutor(6) as senders:
        assert set(senders.map(lambda each: send(listening.smtp, *each), deliveries)) == {250}

    assert sorted(reader.titles()) == ["Named", "Nameless", "Same id"]
    assert len(reader.data("/api/feeds")) == 1
    reader.assert_counts_add_up()


def test_starttls_and_a_renewed_certificate(listening, reader, authority):
    renewer, file = trustme.CA(), listening.settings.newsletter_tls_cert
    for number, issuer in enumerate((renewer, authority)):
        issuer.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(file)
        os.utime(file, (number, number))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        issuer.configure_trust(context)
        with smtp(listening.smtp) as session:
            session.starttls(context=context)
            session.sendmail(
                "bounces@example.com", [reader.address], letter(f"Issue {number}", "x " * 200_000)
            )

            assert not session.has_extn("auth")
    assert reader.titles() == ["Issue 1", "Issue 0"]


def test_one_peer_gets_twenty_connections(listening):
    def greeting(stack, source):
        peer = socket.create_connection(("127.0.0.1", listening.smtp), source_address=(source, 0))
        return stack.enter_context(peer).recv(3)

    with ExitStack() as stack:
        assert [greeting(stack, "127.0.0.2") for _ in range(21)] == [b"220"] * 20 + [b"421"]
        assert greeting(stack, "127.0.0.3") == b"220"
    with ExitStack() as stack:
        eventually(lambda: greeting(stack, "127.0.0.2") == b"220")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        pytest.param({"NEWSLETTER_DOMAIN": ""}, "set NEWSLETTER_DOMAIN", id="no-domain"),
        pytest.param({"NEWSLETTER_TLS_CERT": "missing.pem"}, "No such file", id="no-certificate"),
        pytest.param({"NEWSLETTER_TLS_CERT": __file__}, "not a pair in PEM", id="not-a-certificate"),
        pytest.param({"NEWSLETTER_TLS_KEY": __file__}, "Set NEWSLETTER_TLS_CERT too", id="key-alone"),
        pytest.param({}, "already in use. Choose another with NEWSLETTER_SMTP_PORT", id="port-taken"),
    ],
)
def test_a_wrong_setting_stops_the_start(tmp_path, settings, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match=cause):
        Server(
            tmp_path,
            has_worker=True,
            **{"NEWSLETTER_DOMAIN": DOMAIN, "NEWSLETTER_SMTP_PORT": str(taken.getsockname()[1])} | settings,
        )


def test_the_mail_libraries_load_only_when_they_are_used():
    script = "import sys, leafpost.cli.service; print({'aiosmtpd', 'imap_tools', 'imaplib'} & {*sys.modules})"

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_sender_is_refused_past_the_limit_until_another_is_left(listening, reader, monkeypatch):
    monkeypatch.setattr("leafpost.features.newsletters.recognition.MOST_SENDERS", 1)
    mails = [letter(), letter("Issue 2"), other := letter("Other", sender="other@example.net")]

    assert [send(listening.smtp, reader.address, raw) for raw in mails] == [250, 250, 550]

    reader.data(f"/api/feeds/{reader.data('/api/feeds')[0]['id']}", "DELETE")
    assert (send(listening.smtp, reader.address, other), reader.titles()) == (250, ["Other"])


def test_a_sender_who_stalls_is_cut_off(listening, monkeypatch):
    monkeypatch.setattr("leafpost.worker.mail.dialogue._SECONDS_IN_ALL", 0.05)

    with socket.create_connection(("127.0.0.1", listening.smtp), 30) as peer, peer.makefile("rb") as heard:
        assert heard.read() == b"220 news.example.org Leafpost\r\n"


def test_mail_waits_while_too_much_is_on_its_way(listening, reader, monkeypatch):
    monkeypatch.setattr("leafpost.worker.mail.room._MOST_BYTES", 1_000)
    mails = [letter("Long", "word " * 300), *(letter(f"Issue {number}") for number in range(6))]

    assert [send(listening.smtp, reader.address, raw) for raw in mails] == [452] + [250] * 6
