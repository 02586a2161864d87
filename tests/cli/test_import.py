import pytest

from tests.support.commands import leafpost
from tests.support.miniflux import TOKEN, Miniflux
from tests.support.site import Reply


@pytest.fixture
def server(start_server):
    return start_server(FETCH_ALLOW_PRIVATE_NETWORKS="false")


@pytest.fixture
def run_import(server, client):
    def run(*arguments, stdin=None, **settings):
        name = client.user["username"]
        return leafpost(server.environment | settings, "import", "--user", name, *arguments, stdin=stdin)

    return run


def test_a_file_is_imported_with_a_report(run_import, client, site, tmp_path):
    export = tmp_path / "links.csv"
    export.write_text(f"url,title\n{site.url('/a')},Tides\nftp://x,Old\n")

    code, output = run_import(str(export), FETCH_ALLOW_PRIVATE_NETWORKS="true")

    assert code == 0
    assert output.startswith("line 3: ")
    assert output.endswith(
        "Articles imported: 1\nHighlights and notes: 0\nFeeds: 0\nAlready there: 0\nFailed: 1"
    )
    assert (client.titles(), site.seen, export.exists()) == (["Tides"], [], True)


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("diary.txt", 1, "not in a format that we know"),
        ("missing", 2, "does not exist"),
        (".", 2, "is a directory"),
    ],
)
def test_a_file_that_cannot_be_read(run_import, tmp_path, name, code, message):
    (tmp_path / "diary.txt").write_text("Dear diary")

    ended_with, output = run_import(str(tmp_path / name))

    assert (ended_with, message in output) == (code, True)


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        pytest.param(["--token-stdin"], {"stdin": f"{TOKEN}\r\n"}, id="stdin"),
        pytest.param([], {"MINIFLUX_TOKEN": TOKEN}, id="environment"),
    ],
)
def test_only_minifluxs_api_is_dialled_on_a_private_network(run_import, client, site, arguments, given):
    miniflux = Miniflux(site)
    miniflux.entry(miniflux.feed(site.publish("Post")), "Kept", 0)

    code, output = run_import(f"{miniflux.url}/v1/", *arguments, **given)

    assert (code, client.titles(), site.requests("/feed")) == (0, ["Kept"], [])
    assert "private network" in output


def test_a_redirect_from_the_typed_address_is_not_followed(run_import, site, other_site):
    site["/v1/entries"] = Reply(status=302, headers={"Location": other_site.url("/v1/entries")})

    code, output = run_import(site.origin, MINIFLUX_TOKEN=TOKEN)

    assert (code, other_site.seen) == (1, [])
    assert f"redirects to {other_site.origin}" in output
