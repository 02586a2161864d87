"""`leafpost forms`."""

import subprocess
from pathlib import Path

import pytest

from tests.support.commands import leafpost
from tests.support.forms import CONTACT, NO_MAIL, OWNER, account, form, forms_config
from tests.support.servers import LEAFPOST, environment, free_port
from tests.support.smtp import SmtpServer


@pytest.fixture
def forms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **settings: leafpost(
        {"DATA_DIR": str(tmp_path / "data")} | settings, "forms", *arguments
    )


def test_init_writes_a_private_file_that_passes_the_check(forms):
    assert forms("init")[0] == 0

    assert Path("leafpost.toml").stat().st_mode & 0o777 == 0o600
    assert forms("check", "--config", "leafpost.toml") == (
        0,
        "contact: contact at /forms/contact, to you@example.org\n"
        "feedback: feedback at /forms/feedback, to you@example.org\n"
        "news: newsletter at /forms/news, to you@example.org",
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["init", "mine.toml"], "mine.toml was not written: File exists."),
        (["init", "--config", "mine.toml"], "mine.toml was not written: File exists."),
        (["init", "none/a.toml"], "none/a.toml was not written: No such file or directory."),
        (["export", "mine.toml"], "FILE is the CSV to write. Name the settings with --config."),
        (["export", "none/a.csv"], "none/a.csv was not written: No such file or directory."),
        (["export", "--subscribers"], "--subscribers needs --form."),
        (["check", "mine.toml"], "The settings have no form. Name their file with --config."),
        (["list", "--form", "a"], "There is no form with this name. The forms are: none."),
    ],
)
def test_a_mistake_is_named_and_harms_no_file(forms, arguments, words):
    Path("mine.toml").write_text("port = 1")

    code, output = forms(*arguments)

    assert (code > 0, output.rpartition("Error: ")[2]) == (True, words)
    assert Path("mine.toml").read_text() == "port = 1"


@pytest.mark.parametrize(
    "path", ["/health", "/api", "/api/feeds/", "/api/feeds/7", "/v1/users", "/fever", "/lists/confirm"]
)
def test_a_path_that_leafpost_uses_is_refused(forms, tmp_path, path):
    assert forms("check", **forms_config(tmp_path, NO_MAIL, form(path=path))) == (
        1,
        f"Error: forms[0].path is {path.rstrip('/')}, which Leafpost itself uses. Choose another.",
    )


def test_a_taken_path_stops_the_start(tmp_path):
    config = forms_config(tmp_path, NO_MAIL, form(path="/health"))
    command = [LEAFPOST, "serve", "--no-worker", "--port", str(free_port())]

    done = subprocess.run(
        command, env=environment(DATA_DIR=str(tmp_path), **config), capture_output=True, text=True, timeout=60
    )

    assert done.returncode == 1
    assert done.stderr.endswith("forms[0].path is /health, which Leafpost itself uses. Choose another.\n")


def test_check_warns_of_what_will_not_work(forms, tmp_path):
    code, output = forms("check", **forms_config(tmp_path, NO_MAIL, form(allowed_origins=None, owner="ann")))

    assert (code, output.splitlines()[1:]) == (
        0,
        [
            "  No allowed_origins, so no web page can post to it.",
            "  Its owner ann has no account yet, so it sends only mail.",
        ],
    )


def test_check_sends_a_test_message_only_when_asked(forms, tmp_path):
    password = "a \"quoted\" $word '${X}'"
    with SmtpServer(login=("ann", password)) as smtp:
        config = forms_config(tmp_path, account(smtp.port, user="ann", password="${SECRET}"))
        assert (forms("check", SECRET=password, **config)[0], smtp.logins) == (0, [])

        code, output = forms("check", "--send", "--form", "contact", SECRET=password, **config)
        assert (code, output.splitlines()[1:]) == (0, ["  A test message was sent."])

        code, output = forms("check", "--send", "--form", "contact", SECRET="hunter2", **config)
        assert (code, "was not sent" in output, "hunter2" in output) == (1, True, False)
    assert [mail.rcpt_tos for mail in smtp.messages] == [[OWNER]]


def test_list_and_export_read_what_came_in(forms, start_server, tmp_path):
    server = start_server(**forms_config(tmp_path, NO_MAIL))
    settings, visitor = server.environment, server.stranger()
    assert forms("list", **settings) == (0, "Nothing has come in yet.")
    visitor.post("/forms/contact", json=CONTACT | {"message": "Grüße\n\x1b[2J\x9b2J"})
    visitor.post("/forms/newsletter", json={"email": "bob@example.net"})

    def shown(*arguments):
        return [line.split("  ")[-3:] for line in forms("list", *arguments, **settings)[1].splitlines()]

    newest = ["newsletter", "waiting", "bob@example.net"]
    oldest = ["contact", "waiting", "Ann | ann@example.net | Grüße [2J2J"]
    assert shown() == [newest, oldest]
    assert (shown("--limit", "1"), shown("--form", "contact")) == ([newest], [oldest])
    assert forms("export", "all.csv", **settings) == (0, "")
    assert Path("all.csv").stat().st_mode & 0o777 == 0o600
    assert Path("all.csv").read_text("utf-8").strip() == forms("export", **settings)[1]
    assert ',waiting,Ann,ann@example.net,"Grüße\n' in Path("all.csv").read_text("utf-8")
    subscribers = forms("export", "--form", "newsletter", "--subscribers", **settings)[1]
    assert [line.split(",")[0] for line in subscribers.splitlines()] == ["\ufeffemail", "bob@example.net"]
