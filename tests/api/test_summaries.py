import json

import pytest

from leafpost.domain.errors import SetupError
from tests.support.client import eventually, problem
from tests.support.databases import empty_database
from tests.support.models import ModelServer, completion, refusal
from tests.support.moving import imported
from tests.support.servers import Server
from tests.support.site import Reply, item

NOTHING = {"status": "idle", "error": None, "error_code": None, "summary": None}
LONG = "<p>The tide turns twice a day.</p>" * 2_000


@pytest.fixture(scope="module")
def running(database_kind, tmp_path_factory):
    with empty_database(database_kind) as url, ModelServer() as model:
        server = Server(
            tmp_path_factory.mktemp("data"), DATABASE_URL=url, SUMMARY_API_KEY="sesame", **model.settings
        )
        yield server, model
        server.stop()


@pytest.fixture
def model(running):
    running[1].reset()
    yield running[1]
    running[1].may_answer.set()


@pytest.fixture
def reader(running):
    return running[0].sign_in()


def paths(client, site, *items):
    client.subscribe(site.publish(*items), full_text="never")
    return [f"/api/articles/{article['id']}/summary" for article in reversed(client.articles())]


def finished(client, path):
    return eventually(lambda: (state := client.data(path))["status"] in ("idle", "failed") and state)


def summarised(client, path):
    assert client.post(path).status_code == 202
    return finished(client, path)


def test_without_a_model_there_are_none(client, site):
    (path,) = paths(client, site, "One")

    assert client.data("/api/instance")["has_summaries"] is False
    assert client.data("/api/summaries/service")["is_enabled"] is False
    assert problem(client.post(path)) == (409, "SUMMARIES_OFF")


def test_a_summary_is_stored_made_again_and_removed(running, reader, model, site):
    (path,), other = paths(reader, site, "One"), running[0].sign_in()
    assert (reader.data(path), model.seen) == (NOTHING, [])

    summary = summarised(reader, path)["summary"]

    assert (summary["text"], summary["model"], summary["is_current"], summary["is_partial"]) == (
        "In short.",
        "tiny",
        True,
        False,
    )
    assert model.prompts[0].startswith("<article>\nOne\n\nAll about One.\n</article>")
    assert model.seen[0].headers["authorization"] == "Bearer sesame"
    assert other.data(paths(other, site, "One")[0]) == NOTHING
    model.answer = completion("<think>Hm.</think>Shorter still. And th", "length")
    again = summarised(reader, path)["summary"]
    assert (again["text"], again["is_cut_off"]) == ("Shorter still.", True)
    reader.data(path, "DELETE")
    assert reader.data(path) == NOTHING


def test_it_is_current_until_the_words_change_also_after_a_move(running, reader, model, site):
    pictured = item("Pinned", '<p>Words <img src="/a.png" srcset="/b.png 2x"></p>', hour=1)
    both = paths(reader, site, "Edited", pictured)
    for path in both:
        summarised(reader, path)
    reader.mark("Pinned", title="Retitled")
    site.publish(item("Edited", "Other words.", hour=0), pictured)
    reader.refresh(reader.data("/api/feeds")[0])

    before = [reader.data(path)["summary"] for path in both]
    assert [summary["is_current"] for summary in before] == [False, True]
    moved = running[0].sign_in()
    imported(moved, reader.get("/api/exports/full").content)
    assert [
        moved.data(f"/api/articles/{each['id']}/summary")["summary"] for each in moved.articles()
    ] == before[::-1]
    running[0].run(running[0].features.erasure.erase(moved.user["id"]))


def test_a_long_article_is_cut_until_it_fits(reader, model, site):
    (path,) = paths(reader, site, item("Long", LONG))
    too_long = refusal(400, "request (4031 tokens) exceeds the available context size (2048 tokens)")
    model.answer = lambda body: too_long if len(str(body)) > 3_000 else completion("Tides.")

    summary = summarised(reader, path)["summary"]

    assert (summary["text"], summary["is_partial"]) == ("Tides.", True)
    assert [len(prompt) // 1_000 for prompt in model.prompts] == [8, 4, 2]
    assert all("a day.\n</article>\n\nSummarise" in prompt for prompt in model.prompts)


def test_the_answers_limit_goes_by_the_name_that_the_server_knows(reader, model, site):
    unsupported = refusal(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens'.")
    model.answer = lambda body: unsupported if "max_tokens" in body else completion("Fine.")

    assert summarised(reader, *paths(reader, site, "One"))["summary"]["text"] == "Fine."
    assert json.loads(model.seen[-1].body)["max_completion_tokens"] == 1024


def test_failures_are_told_and_lose_no_summary(reader, model, site):
    (path,) = paths(reader, site, "One")
    summarised(reader, path)

    codes = []
    for answer, words in [
        (
            refusal(401, "Wrong key ses***me"),
            "refused the key. The operator can check SUMMARY_API_KEY (HTTP 401).",
        ),
        (Reply('{"error": "no model tiny"}', 404), "SUMMARY_MODEL (HTTP 404). It said: no model tiny"),
        (refusal(500, "sesame\0 broke"), "refused the request (HTTP 500). It said: … broke"),
        (Reply(status=307, headers={"Location": site.url("/elsewhere")}), "refused the request (HTTP 307)."),
        (Reply("<html>"), "OpenAI-compatible server. The operator can check SUMMARY_URL."),
        (completion(None, "length"), "choose a model that does not reason."),
        (completion(" "), "The model gave an empty answer."),
    ]:
        model.answer = answer
        state = summarised(reader, path)
        assert (state["status"], state["summary"]["text"]) == ("failed", "In short.")
        assert state["error"].endswith(words)
        assert reader.data("/api/summaries/service")["error"] == state["error"].partition(" It said")[0]
        codes.append(state["error_code"].removeprefix("MODEL_"))
    assert codes == [
        "KEY_REFUSED",
        "NOT_FOUND",
        "REFUSED",
        "REFUSED",
        "INCOMPATIBLE",
        "OUT_OF_ROOM",
        "SILENT",
    ]

    reader.data(f"{path}/request", "DELETE")
    assert (reader.data(path)["status"], reader.data(path)["summary"]["text"]) == ("idle", "In short.")
    model.reset()
    summarised(reader, path)
    assert reader.data("/api/summaries/service")["error"] is None


def test_a_slow_model_gets_one_at_a_time_from_a_short_queue(reader, model, site):
    *five, sixth, empty = paths(reader, site, *"ABCDEF", item("Empty", "", hour=9))
    model.may_answer.clear()

    assert [reader.data(path, "POST")["status"] for path in (*five, five[0])] == [
        "writing",
        *["waiting"] * 4,
        "writing",
    ]
    assert problem(reader.post(sixth)) == (409, "TOO_MANY_SUMMARIES")
    assert problem(reader.post(empty)) == (422, "NOTHING_TO_SUMMARISE")
    eventually(lambda: model.seen)
    reader.data(f"{five[0]}/request", "DELETE")
    assert reader.data(five[1])["status"] == "writing"
    model.may_answer.set()

    assert [bool(finished(reader, path)["summary"]) for path in five] == [False, True, True, True, True]
    assert len(model.seen) == 5


def test_processes_share_the_limit_and_take_over_from_one_that_stops(start_server, model, site):
    first, second = start_server(**model.settings), start_server(**model.settings)
    here = first.sign_in()
    there = second.sign_in(here.user["username"])
    one, two = paths(here, site, "One", "Two")
    model.may_answer.clear()

    assert [here.data(one, "POST")["status"], there.data(two, "POST")["status"]] == ["writing", "waiting"]
    first.stop()
    model.may_answer.set()
    second.run(second.features.summaries.start_due())

    assert [finished(there, path)["summary"]["text"] for path in (one, two)] == ["In short."] * 2


def test_only_the_operators_address_may_be_private_and_a_dead_one_says_so(request, tmp_path, site):
    with ModelServer() as model:
        settings = model.settings | {"SUMMARY_URL": model.origin, "RATE_LIMITER_ENABLED": "true"}
        server = Server(tmp_path, FETCH_ALLOW_PRIVATE_NETWORKS="false", **settings)
        request.addfinalizer(server.stop)
        client = server.sign_in()
        article = client.save(site.url("/page"), html=f"<title>Tides</title><article>{LONG[:680]}</article>")
        path = f"/api/articles/{article['id']}/summary"

        assert summarised(client, path)["summary"]["text"] == "In short."
        assert not client.post("/api/feeds", json={"feed_url": model.url("/feed")}).is_success
        assert len(model.seen) == 1

    assert summarised(client, path)["error"].endswith("connection refused.")
    assert 429 in (client.post(path).status_code for _ in range(25))


def test_an_address_without_a_model_stops_the_start(tmp_path, model):
    with pytest.raises(SetupError, match="SUMMARY_MODEL must name a model"):
        Server(tmp_path, SUMMARY_URL=model.origin)
