"""Changes to a whole library, while another user reads and marks."""

from bench.harness.rows import row
from bench.harness.run import Run
from bench.rows.organising import rule_on_text
from tests.support.apps import STATE
from tests.support.client import eventually

_TWO_DAYS = 2 * 86_400


@row(spoils=True, grows=True)
def marking(run: Run) -> None:
    unread = run.counts()["unread"]
    for how, scope in (("a search", {"q": run.world.prose.vocabulary[0]}), ("all", {})):
        with run.job(f"marking {how} read"):
            marked = run.web.data("/api/articles/mark-read", "POST", scope)
        assert 0 < marked["marked"] == unread - run.counts()["unread"]
        with run.job(f"undoing that, for {how}"):
            run.web.data(f"/api/articles/mark-read/{marked['undo_id']}/undo", "POST")
        assert run.counts()["unread"] == unread
    assert marked["marked"] == unread

    folder = run.id_of("categories", "Folder 1")
    run.apps.fever()
    with run.job("marking a group read by Fever"):
        run.apps.fever(mark="group", id=folder, **{"as": "read"})
    assert not run.web.articles(category_id=folder, filter="unread")
    run.apps.ids(n=1)
    with run.job("marking all read by Google Reader"):
        run.apps.write("mark-all-as-read", s=STATE + "reading-list")
    assert run.counts()["unread"] == 0


@row(spoils=True, grows=True)
def rearranging(run: Run) -> None:
    ids, folder = run.feed_ids(), run.web.category("Everything")["id"]

    def total(**where) -> int:
        return run.web.get("/api/articles", params=where).json()["pagination"]["total_items"]

    with run.job("moving every feed to one folder"):
        run.web.data("/api/feeds", "PATCH", {"ids": ids, "category_id": folder})
    assert total(category_id=folder) == len(ids) * run.shape.items
    with run.job("deleting that folder"):
        run.web.data(f"/api/categories/{folder}", "DELETE")
    assert total(category="uncategorized") == total()

    rule = run.web.data("/api/rules", "POST", rule_on_text(run))
    with run.job("applying a rule to every article"):
        run.web.data(f"/api/rules/{rule['id']}/apply", "POST")
    ruled, topic = run.id_of("labels", "Ruled"), run.id_of("labels", "Topic")
    labelled = total(label_id=ruled)
    with run.job("merging two labels"):
        run.web.data(f"/api/labels/{ruled}/merge", "POST", {"into_id": topic})
    assert total(label_id=topic) >= labelled > 0
    with run.job("deleting a large label"):
        run.web.data(f"/api/labels/{topic}", "DELETE")
    assert not any(article["labels"] for article in run.web.articles(feed_id=ids[0]))


@row(spoils=True, grows=True)
def leaving(run: Run) -> None:
    feeds, before = {"ids": run.feed_ids()}, run.counts()["all"]
    with run.job("unsubscribing from every feed"):
        run.web.data("/api/feeds/unsubscribe", "POST", feeds)
    kept = run.counts()["all"]
    assert kept < before
    with run.job("restoring every feed"):
        run.web.data("/api/feeds/restore", "POST", feeds)
    assert run.counts()["all"] == before

    run.web.data("/api/feeds/unsubscribe", "POST", feeds)
    run.server.await_jobs()
    _restart_after(run, f"UPDATE subscriptions SET removed_at = removed_at - {_TWO_DAYS}")
    with run.job("purging the feeds that were left"):
        run.server.await_none("subscriptions WHERE removed_at IS NOT NULL AND delivered_up_to > 0")
    assert run.server.sql(f"SELECT count(*) FROM links WHERE user_id = {run.web.user['id']}") == [(kept,)]


@row(spoils=True, grows=True)
def retention(run: Run) -> None:
    run.web.data("/api/articles/mark-read", "POST", {})
    before, own = run.counts()["all"], f"user_id = {run.web.user['id']}"
    run.server.environment["RETENTION_DAYS"] = "1"
    older = f"created_at = created_at - {_TWO_DAYS}, sort_at = sort_at - {_TWO_DAYS}"
    _restart_after(run, f"UPDATE links SET {older} WHERE {own}")
    # At most one article in 20 has a label, and one in 25 a star.
    kept = run.shape.saved + (before - run.shape.saved) * 0.09
    with run.job("purging what has been read"):
        eventually(lambda: run.counts()["all"] <= kept, run.shape.patience)
    assert run.counts()["saved"] + run.counts()["archived"] == run.shape.saved


def _restart_after(run: Run, statement: str) -> None:
    """Housekeeping is made due, and begins with the start, so the neighbour must be ready before it."""
    assert run.neighbour
    run.server.stop()
    run.server.sql(statement)
    run.server.sql("UPDATE chores SET due_at = 0")
    run.server.start()


@row(spoils=True, grows=True)
def deleting_an_account(run: Run) -> None:
    admin = run.server.sign_in(run.server.add_user("admin", "--admin"))
    with run.job("deleting an account"):
        admin.delete(f"/api/admin/users/{run.web.user['id']}").raise_for_status()
    assert not admin.data("/api/admin/users", q="reader")["users"]


@row(spoils=True, grows=True)
def deleting_an_account_by_command(run: Run) -> None:
    run.bulk_command("user delete", "reader", says="Deleted reader")
    assert not run.server.sql(f"SELECT 1 FROM links WHERE user_id = {run.web.user['id']}")
