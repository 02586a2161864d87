"""`leafpost serve --workers N`."""

import os
import signal
import socket
import subprocess
from contextlib import closing, suppress

import pytest

from tests.support.client import Client, eventually
from tests.support.newsletters import letter, new_address, send
from tests.support.nodes import log_of, messages_of
from tests.support.servers import Process, free_port


def children_of(node):
    listed = subprocess.run(["pgrep", "-P", str(node.process.pid)], capture_output=True, text=True)
    return [int(pid) for pid in listed.stdout.split()]


def is_listened_on(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def wait_for_starts(node, count):
    eventually(lambda: messages_of(node).count("started") == count)


def test_they_start_as_one_replace_the_dead_and_stop_as_one(tmp_path):
    mail_port = free_port()
    mail = {"NEWSLETTER_DOMAIN": "news.example.org", "NEWSLETTER_SMTP_PORT": str(mail_port)}
    with Process(tmp_path / "data", "--workers", "2", **mail) as node:
        wait_for_starts(node, 2)
        first = children_of(node)
        assert len(first) == 2
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        wait_for_starts(node, 4)

        with closing(node.sign_in(node.add_user("ann"))) as client:
            send(mail_port, new_address(client)["address"], letter("Issue 1"))
            assert client.titles() == ["Issue 1"]
        assert len(set(children_of(node)) - set(first)) == 2
        assert node.stop() == 0

    assert (node.output.count("Leafpost is running"), node.output.count("/setup?token=")) == (1, 1)
    assert [line["message"] for line in log_of(node) if line["level"] != "info"] == [
        "replacing a process"
    ] * 2
    assert (messages_of(node).count("stopped"), is_listened_on(node.port)) == (2, False)


def test_each_serves_and_all_end_when_the_parent_is_killed(tmp_path):
    with Process(tmp_path / "data", "--workers", "2") as node:
        wait_for_starts(node, 2)
        for pid in children_of(node):
            os.kill(pid, signal.SIGSTOP)
            try:
                with Client(node.origin) as client:
                    assert client.get("/v1/readiness").status_code == 200
            finally:
                os.kill(pid, signal.SIGCONT)

        node.kill()

        eventually(lambda: messages_of(node).count("stopped") == 2 and not is_listened_on(node.port))


def test_a_start_that_fails_says_why_once(tmp_path):
    node = Process(tmp_path / "data", "--workers", "3", NEWSLETTER_SMTP_PORT=str(free_port()))

    with pytest.raises(AssertionError):
        node.start()

    assert node.process.returncode == 1
    assert (
        node.output
        == "Error: To receive newsletters, set NEWSLETTER_DOMAIN to the domain of their addresses.\n"
    )
