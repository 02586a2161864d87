import pytest

from leafpost.domain.clock import HOUR
from tests.support.client import eventually
from tests.support.events import listening


def names(frames):
    return [frame.name for frame in frames]


def set_theme(client, theme):
    client.data("/api/settings", "PATCH", {"theme": theme})


def theme_of(frame):
    return frame.data["module"]["config"]["theme"]


def test_changes_arrive_live_with_the_counts(client, site):
    feed = client.subscribe(site.publish("One"))
    with listening(client) as events:
        assert events.answer.headers["content-type"].startswith("text/event-stream")
        assert next(events).name == "ready"

        client.mark("One", is_read=True)
        marked, counts = events.until("counts")
        assert marked.data == {
            "articles": [
                {
                    "id": client.article("One")["id"],
                    "is_read": True,
                    "is_favorite": False,
                    "is_saved": False,
                    "is_archived": False,
                }
            ]
        }
        assert (counts.data, counts.id) == (client.data("/api/counts"), None)

        site.publish("One", "Two")
        client.refresh(feed)
        added = events.until("articles.added")[-1]
        assert added.data == {
            "feed_id": feed["id"],
            "category_id": None,
            "count": 1,
            "unread": 1,
            "max_id": client.article("Two")["id"],
            "ids": [client.article("Two")["id"]],
            "read_ids": [],
        }


def test_a_stream_has_only_its_users_events(server, client):
    other = server.sign_in()
    with listening(client, headers={"Last-Event-ID": str(position(client))}) as events:
        set_theme(other, "dark")
        set_theme(client, "light")

        assert theme_of(events.until("module.changed")[-1]) == "light"


def position(client):
    with listening(client) as events:
        return next(events).id


@pytest.mark.parametrize("way", ["header", "parameter", "header-over-parameter"])
def test_a_client_catches_up(client, way):
    set_theme(client, "system")
    seen = position(client)
    set_theme(client, "dark")
    client.category("One")
    client.category("Two")
    set_theme(client, "light")
    options = {
        "header": {"headers": {"Last-Event-ID": str(seen)}},
        "parameter": {"params": {"last_event_id": seen}},
        "header-over-parameter": {"headers": {"Last-Event-ID": str(seen)}, "params": {"last_event_id": 0}},
    }

    with listening(client, **options[way]) as events:
        frames = events.until("counts")

    assert names(frames) == ["ready", "module.changed", "feeds.changed", "module.changed", "counts"]
    assert (theme_of(frames[1]), theme_of(frames[3])) == ("dark", "light")
    assert seen == frames[0].id < frames[1].id < frames[2].id < frames[3].id


def test_a_client_that_missed_too_much_is_reset_and_goes_on(start_server):
    server = start_server()
    client = server.sign_in()
    forgotten = position(client)
    set_theme(client, "dark")
    set_theme(client, "system")
    server.skip(2 * HOUR)
    server.keep_house()
    from_before_a_restore = 1_000

    for seen, theme in ((forgotten, "light"), (from_before_a_restore, "dark")):
        with listening(client, params={"last_event_id": seen}) as events:
            assert names(events.until("reset")) == ["ready", "reset"]
            set_theme(client, theme)
            assert theme_of(next(events)) == theme


def test_a_stream_tells_nothing_more_once_its_session_ends(server, client):
    phone = server.sign_in(client.user["username"])
    with listening(phone) as events:
        next(events)

        phone.post("/api/auth/logout")
        set_theme(client, "dark")

        assert list(events) == []


def test_two_servers_on_one_database_stay_in_step(start_server):
    first, second = start_server(), start_server()
    here = first.sign_in()
    there = second.sign_in(here.user["username"])
    assert there.data("/api/settings")["theme"] == "system"
    with listening(there) as events:
        next(events)

        set_theme(here, "dark")

        assert theme_of(next(events)) == "dark"
    eventually(lambda: there.data("/api/settings")["theme"] == "dark")
    here.post("/api/auth/logout-all")
    assert there.get("/api/auth/me").status_code == 401
