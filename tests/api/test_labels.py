import pytest

from tests.support.client import problem


@pytest.fixture
def labelled(client, site):
    client.subscribe(site.publish("One", "Two", "Three"))
    client.mark("One", labels=["Tea", "Café"])
    client.mark("Two", labels=[" tea "])
    return {label["name"]: label["id"] for label in client.data("/api/labels")}


def summary(client):
    return [(label["name"], label["count"]) for label in client.data("/api/labels")]


def test_labels_are_made_by_use_in_any_case(client, labelled):
    assert summary(client) == [("Tea", 2), ("Café", 1)]
    assert client.titles(label_id=labelled["Tea"]) == ["Two", "One"]
    assert client.found("two", label_id=labelled["Café"]) == []


def test_labels_are_replaced_added_and_removed(client, labelled):
    assert client.mark("One", labels=["CAFÉ", "New"])["labels"] == ["Café", "New"]
    ids = [article["id"] for article in client.articles()]

    client.data(
        "/api/articles", "PATCH", {"ids": ids, "add_labels": ["Tea"], "remove_labels": ["new", "none"]}
    )

    assert summary(client) == [("Tea", 3), ("Café", 1), ("New", 0)]


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        pytest.param({"name": "CAFÉ"}, (409, "LABEL_ALREADY_EXISTS"), id="taken"),
        pytest.param({"name": " "}, (422, "VALIDATION_ERROR", "name"), id="blank"),
        pytest.param({"color": "red;"}, (422, "VALIDATION_ERROR", "color"), id="no-colour"),
    ],
)
def test_a_wrong_change_is_refused(client, labelled, change, refusal):
    assert problem(client.patch(f"/api/labels/{labelled['Tea']}", json=change)) == refusal


def test_rename_recolour_and_reorder(client, labelled):
    change = {"name": "Chai", "color": "#AA5500", "description": "To try"}
    label = client.data(f"/api/labels/{labelled['Tea']}", "PATCH", change)
    client.data("/api/labels/order", "PUT", {"ids": [labelled["Café"]]})

    assert (label["color"], label["description"]) == ("#aa5500", "To try")
    assert client.article("One")["labels"] == ["Café", "Chai"]


def test_merge_and_delete_keep_the_articles(client, labelled):
    client.data(f"/api/labels/{labelled['Tea']}/merge", "POST", {"into_id": labelled["Café"]})
    assert summary(client) == [("Café", 2)]

    client.data(f"/api/labels/{labelled['Café']}", "DELETE")
    assert [article["labels"] for article in client.articles()] == [[], [], []]


def test_mark_a_label_read(client, labelled):
    client.data("/api/articles/mark-read", "POST", {"label_id": labelled["Tea"]})

    assert client.titles(filter="unread") == ["Three"]


def test_a_labels_list_follows_every_way_of_marking(client, labelled):
    def listed():
        return [client.titles(label_id=labelled["Tea"], filter=state) for state in ("unread", "read")]

    client.mark("One", is_read=True)
    assert listed() == [["Two"], ["One"]]

    marked = client.data("/api/articles/mark-read", "POST", {})
    client.mark("Three", labels=["Tea"])
    assert listed() == [[], ["Three", "Two", "One"]]

    client.data(f"/api/articles/mark-read/{marked['undo_id']}/undo", "POST")
    assert listed() == [["Three", "Two"], ["One"]]


def test_many_labels_go_on_many_articles(client, site):
    client.subscribe(site.publish(*(f"Post {n}" for n in range(25))))
    ids = [article["id"] for article in client.articles()]

    done = client.data("/api/articles", "PATCH", {"ids": ids, "add_labels": [f"L{n}" for n in range(100)]})

    assert done == {"updated": 25}
    assert [label["count"] for label in client.data("/api/labels")] == [25] * 100
