"""`leafpost user ...`, each beside a running server."""

import re
import secrets

import pytest
from sqlalchemy import select

from leafpost.domain.clock import DAY
from leafpost.schema import metadata
from tests.support.client import PASSWORD, problem
from tests.support.commands import leafpost
from tests.support.site import opml, outline


def user(server, *arguments, stdin=None):
    return leafpost(server.environment, "user", *arguments, stdin=stdin)


def status(client):
    return client.get("/api/auth/me").status_code


def listed(server, name):
    (line,) = [line for line in user(server, "list")[1].splitlines() if line.split()[0] == name]
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", line).split()[1:]


@pytest.mark.parametrize(
    ("options", "stdin"),
    [
        pytest.param(["--password-stdin"], " pass wörd ", id="printf"),
        pytest.param(["--password-stdin"], " pass wörd \n", id="echo"),
        pytest.param(["--password-stdin"], "\ufeff pass wörd \r\n", id="notepad"),
        pytest.param([], " pass wörd \n" * 2, id="asked-twice"),
    ],
)
def test_add(server, options, stdin):
    name = secrets.token_hex(4)

    code, output = user(server, "add", name, "--admin", "--email", "ann@example.org", *options, stdin=stdin)

    assert (code, output.splitlines()[-1]) == (0, f"Created {name}.")
    assert server.stranger().log_in(name, " pass wörd ").status_code == 200
    assert listed(server, name) == ["admin", "active", "DATE", "DATE", "0", "0", "ann@example.org"]


@pytest.mark.parametrize(
    ("command", "stdin", "message"),
    [
        ("add TAKEN --password-stdin", PASSWORD, "There is already an account with this name."),
        ("add new --password-stdin", "", "A password must have 8 to 1024 characters."),
        ("add new --password-stdin", b"pass w\xf6rd", "The password on standard input is not UTF-8."),
        ("add \udcf6 --password-stdin", PASSWORD, "The username must not hold control characters."),
        (
            "add new --password-stdin --email \udcf6@example.org",
            PASSWORD,
            "Give a valid e-mail address of at most 254 characters.",
        ),
        ("passwd TAKEN --password-stdin", "short", "A password must have 8 to 1024 characters."),
        ("passwd nobody --password-stdin", PASSWORD, "There is no account with this name."),
        ("ban \udcf6", "", "There is no account with this name."),
        ("delete nobody", "", "There is no account with this name."),
    ],
)
def test_refusals(server, command, stdin, message):
    arguments = command.replace("TAKEN", server.add_user().upper()).split()

    assert user(server, *arguments, stdin=stdin) == (1, f"Error: {message}")


def test_the_last_administrator(start_server):
    server = start_server()
    first, second = server.add_user(is_admin=True), server.add_user()
    refusal = "Error: This is the only administrator. Make someone else one first."

    assert user(server, "admin", first, "--remove") == (1, refusal)
    assert user(server, "admin", second) == (0, f"{second} is an administrator.")
    assert user(server, "admin", first, "--remove")[0] == 0
    assert listed(server, first) == ["user", "active", "DATE", "never", "0", "0"]
    assert "No administrator is left." in user(server, "ban", second)[1]
    for narrowed in (["--only", "banned"], [second.upper()]):
        assert [line.split()[0] for line in user(server, "list", *narrowed)[1].splitlines()] == [
            "NAME",
            second,
        ]


def test_passwd_signs_out_at_once(server):
    client = server.sign_in(remember=True)
    name = client.user["username"]

    assert user(server, "passwd", name, "--password-stdin", stdin="a new password")[0] == 0

    assert status(client) == 401
    assert [client.log_in(name, typed).status_code for typed in (PASSWORD, "a new password")] == [401, 200]


def test_a_ban_holds_at_once_and_keeps_the_data(server, client):
    banned = server.sign_in(remember=True)
    name = banned.user["username"]
    banned.category("Kept")

    assert user(server, "ban", name) == (0, f"Banned {name}.")

    assert (status(banned), status(client)) == (401, 200)
    assert problem(server.stranger().log_in(name)) == (401, "INVALID_CREDENTIALS")
    assert listed(server, name) == ["user", "banned", "DATE", "DATE", "0", "0"]
    assert user(server, "ban", name, "--lift")[0] == 0
    assert status(banned) == 401
    assert [category["name"] for category in server.sign_in(name).data("/api/categories")] == ["Kept"]


def test_delete_removes_all_of_one_users_data_and_nobody_elses(start_server, site):
    server = start_server()
    leaver, stayer = server.sign_in(remember=True), server.sign_in()
    for client in (stayer, leaver):
        client.subscribe(site.publish("Shared"), category_id=client.category("Folder")["id"])
        client.mark("Shared", is_favorite=True)
        client.data("/api/settings", "PATCH", {"theme": "dark"})
    leaver.subscribe(site.publish("Private", path="/private"), credentials={"cookie": "a=b"})
    leaver.import_opml(opml(outline(site.publish("Alone", path="/alone"))))
    leaver.data("/api/articles/mark-read", "POST", {})
    before = stayer.articles(), stayer.data("/api/counts"), stayer.data("/api/modules")

    def column(table, name):
        return {row[0] for row in server.query(select(metadata.tables[table].c[name]))}

    assert user(server, "delete", leaver.user["username"])[0] == 0

    assert status(leaver) == 401
    assert (stayer.articles(), stayer.data("/api/counts"), stayer.data("/api/modules")) == before
    assert stayer.found("shared") == ["Shared"]
    # One event stays for an hour, to tell of the deletion.
    for table in set(metadata.tables.values()) - {metadata.tables["events"]}:
        for name in {"user_id", "owner_id"} & set(table.c.keys()):
            assert leaver.user["id"] not in column(table.name, name), table.name
    assert (column("users", "id"), column("job_lines", "data")) == ({stayer.user["id"]}, set())
    assert column("articles", "title") == {"Shared", "Alone"}
    server.skip(2 * DAY)
    server.keep_house()
    assert (column("feeds", "url"), column("articles", "title"), len(column("bodies", "id"))) == (
        {site.url()},
        {"Shared"},
        1,
    )
