"""Polling a real IMAP server."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from leafpost.domain.clock import MINUTE
from leafpost.schema.newsletters import newsletter_mailboxes
from tests.support.client import eventually, problem
from tests.support.dovecot import PASSWORD
from tests.support.moving import exported, imported
from tests.support.newsletters import letter, send
from tests.support.servers import free_port

MAILBOXES = "/api/newsletters/mailboxes"
LONG_AGO = '"01-Mar-2024 09:00:00 +0000"'


def add(client, settings, **changes):
    return f"{MAILBOXES}/{client.data(MAILBOXES, 'POST', settings | changes)['id']}"


def check(client, path):
    return client.data(f"{path}/check", "POST")


def listed(client):
    return client.data("/api/newsletters")["mailboxes"]


@pytest.mark.parametrize(
    ("security", "password", "folder", "on_the_wire"),
    [
        pytest.param("tls", PASSWORD, "inbox", "INBOX", id="tls"),
        pytest.param("starttls", "sésame", "À lire", '"&AMA- lire"', id="starttls-and-accents"),
    ],
)
def test_new_mail_is_taken_and_the_mailbox_stays_as_it_was(
    client, dovecot, security, password, folder, on_the_wire
):
    account = dovecot.new_account(password)
    account.add(letter("Issue 1"), folder=on_the_wire)
    port = dovecot.tls_port if security == "tls" else dovecot.starttls_port
    path = add(client, account.settings, security=security, port=port, folder=folder)

    assert (check(client, path)["error"], client.titles()) == (None, ["Issue 1"])
    account.add(letter("Issue 2"), letter("Issue 1"), folder=on_the_wire)
    assert [check(client, path)["error"] for _ in range(2)] == [None, None]

    assert client.titles() == ["Issue 2", "Issue 1"]
    assert account.status(on_the_wire) == "MESSAGES 3 UNSEEN 3"


def test_a_failure_names_its_cause(client, dovecot, monkeypatch):
    settings = dovecot.new_account().settings
    cases = {
        "MAILBOX_LOGIN_REFUSED": {"password": "wrong"},
        "MAILBOX_FOLDER_NOT_FOUND": {"folder": "Missing"},
        "MAILBOX_NOT_ENCRYPTED": {"port": dovecot.starttls_port},
        "MAILBOX_UNREACHABLE": {"port": free_port()},
        "MAILBOX_CERTIFICATE": {"host": "127.0.0.2"},
    }

    assert [check(client, add(client, settings, **case))["error_code"] for case in cases.values()] == [*cases]

    path = add(client, settings)
    with monkeypatch.context() as distrust:
        distrust.delenv("SSL_CERT_FILE")
        assert check(client, path)["error"].startswith("The server's certificate is not trusted: ")
    assert check(client, path)["error"] is None


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        pytest.param(b"* CAPABILITY IMAP4rev1\r\nTAG OK Done\r\n", "MAILBOX_NOT_ENCRYPTED", id="no-starttls"),
        pytest.param(b"* CAPABILITY {9999999999}\r\n", "MAILBOX_FAILED", id="endless-answer"),
        pytest.param(b"HTTP/1.1 400 Bad Request\r\n", "MAILBOX_FAILED", id="not-imap"),
    ],
)
def test_a_server_that_misbehaves_is_not_given_the_password(client, answer, code):
    def serve(listener):
        with listener.accept()[0] as peer:
            peer.sendall(b"* OK\r\n")
            peer.sendall(answer.replace(b"TAG", peer.recv(100).split()[0]))
            return peer.recv(100)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as thread:
        heard = thread.submit(serve, listener)
        place = {"host": "127.0.0.1", "port": listener.getsockname()[1], "security": "starttls"}

        assert check(client, add(client, place, username="me", password="secret"))["error_code"] == code
        assert heard.result() == b""


def test_the_guard_decides_before_anything_is_dialled(start_server):
    client = start_server(FETCH_ALLOW_PRIVATE_NETWORKS="false").sign_in()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings = {"port": listener.getsockname()[1], "username": "me", "password": "secret"}

        for host in ("127.0.0.1", "localhost", "2130706433"):
            assert "FETCH_ALLOW_PRIVATE_NETWORKS" in check(client, add(client, settings, host=host))["error"]

        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"host": "imaps://imap.example.org"}, id="scheme"),
        pytest.param({"host": "imap.example.org:993"}, id="port-in-host"),
        pytest.param({"host": " "}, id="no-host"),
        pytest.param({"password": ""}, id="no-password"),
        pytest.param({"password": "a\r\nb LOGOUT"}, id="command-in-password"),
        pytest.param({"folder": "a\nb"}, id="command-in-folder"),
        pytest.param({"security": "none"}, id="unencrypted"),
    ],
)
def test_wrong_settings_are_refused_by_field(server, change):
    client = server.sign_in()
    settings = {"host": "127.0.0.1", "username": "me", "password": "secret"}

    assert problem(client.post(MAILBOXES, json=settings | change)) == (422, "VALIDATION_ERROR", *change)
    assert listed(client) == []


def test_the_password_is_sealed_and_goes_to_no_other_server(server, client, dovecot):
    settings = dovecot.new_account().settings
    path = add(client, settings)
    without = settings | {"password": ""}

    assert problem(client.put(path, json=without | {"host": "localhost"})) == (
        422,
        "VALIDATION_ERROR",
        "password",
    )
    client.data(path, "PUT", without | {"takes_lists_only": True})
    assert check(client, path)["error"] is None
    stored = server.query(select(newsletter_mailboxes))
    assert "sesame" not in f"{stored} {listed(client)} {exported(client)}"


def test_what_is_too_large_or_personal_stays_behind(client, dovecot, monkeypatch):
    monkeypatch.setattr("leafpost.infra.mail.imap.MAIL_BYTES", 1_000)
    account = dovecot.new_account()
    huge = letter("Huge", List_Id="<weekly.example.com>") + b"x" * 1_000
    account.add(huge, letter("From a friend"), letter("Listed", List_Id="<weekly.example.com>"))

    mailbox = check(client, add(client, account.settings, takes_lists_only=True))

    assert (mailbox["error"], mailbox["skipped"], client.titles()) == (None, 1, ["Listed"])


def test_a_first_poll_takes_the_newest_and_a_renumbered_folder_loses_nothing(client, dovecot, monkeypatch):
    monkeypatch.setattr("leafpost.features.newsletters.polling.MESSAGES_A_POLL", 2)
    account, old = dovecot.new_account(), [letter(f"Old {number}") for number in range(3)]
    account.add(*old, folder="News", arrived=LONG_AGO)
    path = add(client, account.settings, folder="News")
    check(client, path)
    assert client.titles() == ["Old 2", "Old 1"]

    account.imap.delete("News")
    account.add(old[0], folder="News", arrived=LONG_AGO)
    account.add(*(letter(f"New {number}") for number in range(3)), old[2], folder="News")
    check(client, path)
    check(client, path)

    assert client.titles() == ["New 2", "New 1", "New 0", "Old 2", "Old 1"]


def test_one_message_by_two_routes_appears_once(listening, reader, dovecot):
    account = dovecot.new_account()
    account.add(b"Delivered-To: me@example.org\r\n" + letter(), letter("Issue 2"))
    assert send(listening.smtp, reader.address, letter()) == 250

    path = add(reader, account.settings)
    check(reader, path)

    eventually(lambda: listed(reader)[0]["last_success_at"])
    assert reader.titles() == ["Issue 2", "Issue 1"]
    reader.data(path, "DELETE")


def test_polls_keep_their_times_and_a_silent_server_delays_no_other(start_server, dovecot):
    server, other_node = start_server(), start_server()
    client, banned, account = server.sign_in(), server.sign_in(), dovecot.new_account()
    account.add(letter("Issue 1"))

    def poll(node=server):
        node.run(node.features.mailbox_polling.poll_due())

    with socket.create_server(("127.0.0.1", 0)) as silent:
        for owner in (client, banned):
            add(owner, account.settings, port=silent.getsockname()[1])
        server.run(server.features.users.set_banned(banned.user["id"], True))
        add(client, account.settings)
        poll()
        poll(other_node)
        eventually(lambda: listed(client)[1]["last_success_at"])
        assert (client.titles(), listed(client)[0]["is_checking"]) == (["Issue 1"], True)

        silent.accept()[0].close()
        eventually(lambda: listed(client)[0]["error"])
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()

    account.add(letter("Issue 2"))
    poll()
    assert [each["is_checking"] for each in listed(client)] == [False, False]
    server.skip(5 * MINUTE)
    poll()
    eventually(lambda: client.titles() == ["Issue 2", "Issue 1"])


def test_a_restored_mailbox_asks_for_its_password_and_goes_on_where_it_was(server, client, dovecot):
    account, moved = dovecot.new_account(), server.sign_in()
    account.add(letter("Issue 1"))
    check(client, add(client, account.settings))
    archive = client.get("/api/exports/full").content
    account.add(letter("Issue 2"))

    for _ in range(2):
        assert imported(moved, archive)["result"]["failed"] == 0

    (mailbox,) = listed(moved)
    path = f"{MAILBOXES}/{mailbox['id']}"
    assert (check(moved, path)["has_password"], moved.titles()) == (False, ["Issue 1"])
    assert json.loads(exported(moved)["newsletter-mailboxes.jsonl"])["last_uid"] == 1
    moved.data(path, "PUT", account.settings)
    assert (check(moved, path)["error"], moved.titles()) == (None, ["Issue 2", "Issue 1"])
