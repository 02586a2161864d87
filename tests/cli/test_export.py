import json

import pytest

from tests.support.client import PASSWORD
from tests.support.commands import leafpost
from tests.support.moving import members_of, zipped


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    given = {"DATA_DIR": str(folder / "data")}
    dates = dict.fromkeys(("discovered_at", "sort_at", "saved_at"), "2024-03-01T12:00:00Z")
    record = {
        **dates,
        "text": {"url": "https://example.invalid/a", "title": "A page", "content": "<p>Text</p>"},
    }
    (folder / "in.zip").write_bytes(zipped({"profile.json": [{}], "articles.jsonl": [record]}))
    assert leafpost(given, "user", "add", "ada", "--password-stdin", stdin=PASSWORD)[0] == 0
    assert leafpost(given, "import", "--user", "ada", str(folder / "in.zip"))[0] == 0
    return given


@pytest.mark.parametrize(
    ("name", "options", "near_the_start"),
    [
        pytest.param("out.zip", [], b"leafpost.json", id="zip"),
        pytest.param("out", [], b"leafpost.json", id="no-suffix"),
        pytest.param("out.CSV", [], b"url,title", id="csv"),
        pytest.param("out.html", [], b"NETSCAPE-Bookmark", id="bookmarks"),
        pytest.param("out.epub", [], b"mimetypeapplication/epub+zip", id="epub"),
        pytest.param("out.zip", ["--format", "csv"], b"url,title", id="format-wins"),
    ],
)
def test_the_format_follows_the_option_or_the_suffix(settings, tmp_path, name, options, near_the_start):
    (tmp_path / name).write_text("An older export")

    assert leafpost(settings, "export", "--user", "ada", *options, str(tmp_path / name))[0] == 0

    assert near_the_start in (tmp_path / name).read_bytes()[:60]
    assert [(file.name, file.stat().st_mode & 0o777) for file in tmp_path.iterdir()] == [(name, 0o600)]


def test_inspect_reads_the_zip(settings, tmp_path):
    leafpost(settings, "export", "--user", "ada", str(tmp_path / "out.zip"))

    seen = json.loads(leafpost(settings, "inspect", "export", str(tmp_path / "out.zip"))[1])

    assert (seen["format"], [item["title"] for item in seen["items"]]) == ("leafpost", ["A page"])


def test_the_manual_names_every_member(settings, tmp_path, request):
    leafpost(settings, "export", "--user", "ada", str(tmp_path / "out.zip"))
    manual = (request.config.rootpath / "docs/move-out.md").read_text()

    assert [
        name for name in members_of((tmp_path / "out.zip").read_bytes()) if f"`{name}`" not in manual
    ] == []


@pytest.mark.parametrize(
    ("user", "name", "said"),
    [
        pytest.param("nobody", "out.zip", "There is no account with this name.", id="unknown-user"),
        pytest.param(
            "ada", "missing/out.zip", "cannot be written: No such file or directory.", id="no-folder"
        ),
    ],
)
def test_a_failure_says_why_and_leaves_no_file(settings, tmp_path, user, name, said):
    code, output = leafpost(settings, "export", "--user", user, str(tmp_path / name))

    assert (code, output.endswith(said), list(tmp_path.iterdir())) == (1, True, [])
