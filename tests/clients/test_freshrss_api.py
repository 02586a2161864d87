"""PyPI's freshrss-api, a Fever client, against the running server."""

import pytest

from tests.support.apps import Apps
from tests.support.client import PASSWORD
from tests.support.shelves import marked, stock

freshrss_api = pytest.importorskip("freshrss_api", reason="freshrss-api is not installed")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_it_reads_and_writes(server, client, site):
    shelves, apps = stock(client, site), Apps(server, client)

    app = freshrss_api.FreshRSSAPI(
        host=server.origin, username=apps.username, password=apps.new_key()["secret"]
    )

    assert [feed["title"] for feed in app.get_feeds()["feeds"]] == ["Blog", "News"]
    assert [group["title"] for group in app.get_groups()["groups"]] == ["Tech", "Uncategorized"]
    assert [each.title for each in app.get_unreads()] == ["B", "C", "D", "E"]
    assert [each.html for each in app.get_saved()] == ["<p>All about B.</p>"]
    for state, key in (("read", shelves.C), ("saved", shelves.E), ("unsaved", shelves.B)):
        app.set_mark(state, key)
    assert (marked(client, "read"), marked(client, "favorites")) == ("AC", "E")


def test_the_accounts_password_is_refused(server, client):
    with pytest.raises(freshrss_api.AuthenticationError):
        freshrss_api.FreshRSSAPI(host=server.origin, username=client.user["username"], password=PASSWORD)
