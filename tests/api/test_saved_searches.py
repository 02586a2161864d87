from tests.support.client import problem
from tests.support.events import listening
from tests.support.imports import imported
from tests.support.moving import zipped
from tests.support.shelves import marked, stock


def keep(client, **body):
    return client.data("/api/searches", "POST", body)


def names(client):
    return [search["name"] for search in client.data("/api/searches")]


def test_a_search_is_kept_run_renamed_and_removed(client, site):
    shelves = stock(client, site)
    keep(client, q="zebra", name="Zoo")
    with listening(client) as events:
        events.until("ready")
        search = keep(client, q=" all  about ", filter="unread", category_id=shelves.folder, order="oldest")
        events.until("searches.changed")
    path = f"/api/searches/{search['id']}"
    parameters = {name: value for name, value in search.items() if value and name not in ("id", "name")}

    assert (client.found(**parameters), names(client)) == (["B", "C"], ["all about", "Zoo"])
    assert client.data(path, "PATCH", {"name": "Zz", "q": "moss"}) == search | {"name": "Zz", "q": "moss"}
    assert names(client) == ["Zoo", "Zz"]
    client.data(path, "DELETE")
    assert (names(client), problem(client.delete(path))) == (["Zoo"], (404, "SEARCH_NOT_FOUND"))


def test_a_search_goes_with_the_place_that_it_looks_in(client, site):
    shelves = stock(client, site)
    label = client.data("/api/labels")[0]["id"]
    for name, key in (("feed_id", shelves.news), ("category_id", shelves.folder), ("label_id", label)):
        keep(client, q="about", name=name, **{name: key})

    for path in (f"feeds/{shelves.news}", f"categories/{shelves.folder}", f"labels/{label}"):
        client.data(f"/api/{path}", "DELETE")
    assert names(client) == []
    client.data("/api/feeds/restore", "POST", {"ids": [shelves.news]})
    assert names(client) == ["feed_id"]


def test_what_a_search_finds_is_marked_read_and_back(server, client, site):
    url = site.publish("Fern", *(f"Moss {n}" for n in range(1_001)))
    feed, neighbour = client.subscribe(url, full_text="never"), server.sign_in()
    neighbour.subscribe(site.publish("Moss elsewhere", path="/other"))
    client.subscribe(site.url("/other"))

    done = client.data("/api/articles/mark-read", "POST", {"q": "moss", "feed_id": feed["id"]})

    assert done["marked"] == 1_001
    assert (marked(client, "unread"), marked(neighbour, "unread")) == ("FernMoss elsewhere", "Moss elsewhere")
    assert client.data(f"/api/articles/mark-read/{done['undo_id']}/undo", "POST") == {"restored": 1_001}
    for q in ("", "?!"):
        assert problem(client.post("/api/articles/mark-read", json={"q": q})) == (
            422,
            "VALIDATION_ERROR",
            "q",
        )


def test_a_bad_search_is_refused(client):
    refused = {
        "no-words": ({"q": "?!"}, "q"),
        "too-long": ({"q": "a" * 201}, "q"),
        "control-character": ({"q": "a\0"}, "q"),
        "blank-name": ({"q": "a", "name": " "}, "name"),
    }

    answers = {name: problem(client.post("/api/searches", json=body)) for name, (body, _) in refused.items()}

    assert answers == {name: (422, "VALIDATION_ERROR", field) for name, (_, field) in refused.items()}


def test_an_import_keeps_to_the_limit_and_widens_no_search(client):
    lost = [{"name": "Lost", "q": "a", place: "Unknown"} for place in ("feed", "folder", "label")]
    many = [{"name": str(number), "q": "a"} for number in range(101)]

    job = imported(client, zipped({"profile.json": [{}], "searches.jsonl": lost + many}))

    assert (job["result"]["failed"], len(names(client)), "Lost" in names(client)) == (4, 100, False)
    assert problem(client.post("/api/searches", json={"q": "b"})) == (409, "TOO_MANY_SEARCHES")
