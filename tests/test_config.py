import re
from pathlib import Path

import pytest

from leafpost.config import Settings, load_settings
from leafpost.domain.errors import SetupError


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_file(content, **environment):
        Path("a.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings("a.toml", environment)

    return from_file


def refusal(load, *arguments, **options):
    with pytest.raises(SetupError) as raised:
        load(*arguments, **options)
    return raised.value.message


def test_the_defaults_are_safe():
    settings = load_settings(environment={})

    assert (settings.listen_host, settings.trusted_proxy_count, settings.retention_days) == (
        "127.0.0.1",
        0,
        0,
    )
    assert (settings.registration_enabled, settings.fetch_allow_private_networks) == (False, False)
    assert settings.rate_limiter_enabled is True


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text()

    assert set(re.findall(r"^\| `\[*(\w+)]*` \|", manual.lower(), re.MULTILINE)) == set(
        Settings.__struct_fields__
    )


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("PORT", " 8080\r", 8080),
        ("PORT", "", 4000),
        ("REGISTRATION_ENABLED", "True", True),
        ("REGISTRATION_ENABLED", "yes", True),
        ("RATE_LIMITER_ENABLED", "0", False),
        ("RATE_LIMITER_RPS", "0.5", 0.5),
        ("SESSION_TTL", "90", 90),
        ("SESSION_TTL", "720h0m0s", 2_592_000),
        ("SESSION_TTL", "1D 12H", 129_600),
        ("LOG_LEVEL", "DEBUG", "debug"),
        ("ENV", "/home/ann/.shrc", "production"),
        ("DATABASE_URL", "postgres://ann:p%40ss@db:5432/news?sslmode=require", None),
        ("DATABASE_URL", "postgresql:///news?host=/run/postgresql&user=ann@db", None),
    ],
)
def test_values_as_people_type_them(name, typed, value):
    assert getattr(load_settings(environment={name: typed}), name.lower()) == (
        typed if value is None else value
    )


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("PORT", "http", "must be a number from 1 to 65535, not 'http'."),
        ("PORT", "65536", "must be a number from 1 to 65535, not '65536'."),
        ("REGISTRATION_ENABLED", "maybe", "must be true or false, not 'maybe'."),
        ("TRUSTED_PROXY_COUNT", "-1", "must be a whole number, 0 or more, not '-1'."),
        ("RATE_LIMITER_BURST", "1.5", "must be a whole number, 1 or more, not '1.5'."),
        ("RATE_LIMITER_RPS", "0", "must be a number above 0, not '0'."),
        ("RATE_LIMITER_RPS", "nan", "must be a number above 0, not 'nan'."),
        ("SESSION_TTL", "2w", "must be a length of time, such as 90s, 15m, 12h or 30d, not '2w'."),
        ("SESSION_TTL", "0", "must be a length of time, such as 90s, 15m, 12h or 30d, not '0'."),
        ("LOG_LEVEL", "loud", "must be debug, info, warning or error, not 'loud'."),
        ("BASE_URL", "example.org", "must be like https://reader.example.org, with no path."),
        ("BASE_URL", "https://example.org/news", "must be like https://reader.example.org, with no path."),
        ("FETCH_PROXY", "socks5://ann:secret@proxy", "must be like http://proxy.example.org:3128."),
    ],
)
def test_a_wrong_value_names_the_setting_and_the_fix(name, typed, message):
    assert refusal(load_settings, environment={name: typed}) == f"{name} {message}"


@pytest.mark.parametrize(
    "url", ["mysql://ann:secret@db/a", "postgres://ann:top@secret@db/a", "postgres://ann:secret/1@db/a"]
)
def test_a_wrong_database_url_is_never_quoted(url):
    assert refusal(load_settings, environment={"DATABASE_URL": url}) == (
        "DATABASE_URL must be like postgres://user:password@host/name "
        "(in a password, write @ as %40 and / as %2F), or unset for SQLite."
    )


def test_the_environment_wins_over_the_file(load):
    settings = load('port = 1\nsession_ttl = "1h"\nretention_days = 7', PORT="2", RETENTION_DAYS="")

    assert settings == Settings(port=2, session_ttl=3_600, retention_days=7)
    assert load_settings(environment={"LEAFPOST_CONFIG": "a.toml"}).port == 1


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("\ufeffport = 8080\r\n", id="notepad"),
        pytest.param('PORT = "8080"', id="as-in-the-environment"),
        pytest.param('port = "${GIVEN}"', id="variable"),
        pytest.param('port = " 8080 "\ndatabase_url = ""', id="blanks"),
    ],
)
def test_files_as_people_save_them(load, content):
    assert load(content, GIVEN="8080") == Settings(port=8080)


def test_a_variable_is_expanded_once_and_after_parsing(load):
    assert load('keyset = "<${GIVEN}>"', GIVEN='"\\${X}').keyset == '<"\\${X}>'


def test_a_relative_data_folder_is_beside_the_file(load, tmp_path, monkeypatch):
    load('data_dir = "data"')
    monkeypatch.chdir("/")

    assert load_settings(str(tmp_path / "a.toml"), {}).data_folder == tmp_path / "data"
    assert load_settings(environment={"DATA_DIR": "~/news"}).data_folder == Path.home() / "news"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("prot = 1", "prot in a.toml is not a setting. Did you mean port?"),
        ("[xyz]\nport = 1", "xyz in a.toml is not a setting."),
        ("port = true", "port in a.toml must be a number from 1 to 65535, not True."),
        ("data_dir = 1", "data_dir in a.toml must be the path of a folder."),
        (
            'data_dir = "~no-such-user/a"',
            "DATA_DIR (~no-such-user/a) names an unknown user's home. Write the whole path.",
        ),
        ('port = "${UNSET}"', "port in a.toml uses ${UNSET}, which is not set."),
        (
            "\nenv = staging",
            "The settings file a.toml is not valid TOML: Invalid value (at line 2, column 7).",
        ),
        ("port = 1".encode("utf-16"), "The settings file a.toml is not UTF-8. Save it again as UTF-8."),
    ],
)
def test_a_wrong_file(load, content, message):
    assert refusal(load, content) == message


def test_a_missing_file(tmp_path):
    assert refusal(load_settings, str(tmp_path / "a.toml"), {}).endswith(
        "a.toml cannot be read: No such file or directory."
    )
