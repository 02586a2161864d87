"""What stops a start says why, and what to do."""

import socket

import pytest

from tests.support.commands import leafpost
from tests.support.servers import free_port


@pytest.fixture
def settings(tmp_path):
    return {"DATA_DIR": str(tmp_path / "data")}


def test_a_new_data_folder_is_private(settings, tmp_path):
    assert leafpost(settings, "user", "list") == (0, "")
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("data", "data/leafpost.db")] == [
        0o700,
        0o600,
    ]


@pytest.mark.parametrize(
    "command",
    ["--config FILE serve", "serve --config FILE", "worker --config FILE", "user list --config FILE"],
)
def test_a_wrong_setting(settings, tmp_path, command):
    file = tmp_path / "leafpost.toml"
    file.write_text("port = 0")

    result = leafpost(settings, *(str(file) if word == "FILE" else word for word in command.split()))

    assert result == (1, f"Error: port in {file} must be a number from 1 to 65535, not 0.")


def test_a_port_in_use(settings):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])

        result = leafpost(settings | {"PORT": port}, "serve")

    assert result == (1, f"Error: Port {port} is already in use. Choose another with --port or PORT.")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        pytest.param(
            "data", "cannot be created: File exists. Name another folder.", id="the-folder-is-a-file"
        ),
        pytest.param(
            "data/leafpost.db/a",
            "DATA_DIR must be a folder that this user may write in, on a disk with room.",
            id="no-file-can-be-written",
        ),
        pytest.param(
            "data/leafpost.db", "is damaged: file is not a database. Restore it from a backup.", id="damaged"
        ),
    ],
)
def test_a_data_folder_that_cannot_be_used(settings, tmp_path, file, message):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("something else" * 100)

    code, output = leafpost(settings, "user", "list")

    assert (code, output[-len(message) :]) == (1, message)
    assert (tmp_path / file).read_text() == "something else" * 100


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        pytest.param("", "The database that DATABASE_URL names cannot be reached: ", id="down"),
        pytest.param("?colour=red", "DATABASE_URL is not valid. ", id="unknown-option"),
    ],
)
def test_a_database_out_of_reach(settings, rest, message):
    url = f"postgres://ann:secret@127.0.0.1:{free_port()}/news{rest}"

    code, output = leafpost(settings | {"DATABASE_URL": url}, "user", "list")

    assert (code, output.startswith(f"Error: {message}"), "secret" in output) == (1, True, False)
