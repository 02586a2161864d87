"""`leafpost doctor`, beside a running server whose database is damaged behind its back."""

from contextlib import closing

import apsw
import pytest
from sqlalchemy import text

from tests.support.instances import Instance
from tests.support.moving import fill_account

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
PARTS = ("Database", "Counters", "Search index", "Texts", "Files", "Keys")
WELL = (0, dict.fromkeys(PARTS, "ok"))


class Patient(Instance):
    def doctor(self, *options):
        """The exit code, and what it says of each part."""
        code, output = self.run("doctor", *options)
        said = {}
        for part, _, line in (line.partition(":") for line in output.splitlines()):
            said[part] = f"{said.get(part, '')} {line.strip()}".strip()
        return code, said

    def damage(self, *statements):
        for statement in statements:
            self.execute(text(statement))

    def seen(self):
        client = self.client
        lists = [{"label_id": label["id"], "filter": "unread"} for label in client.data("/api/labels")]
        lists += [{}, *({"category_id": folder["id"]} for folder in client.data("/api/categories"))]
        found = [client.found(q) for q in ("cafe", "noteworthy", "whole", "title")]
        return client.data("/api/counts"), [client.articles(**where) for where in lists], found


@pytest.fixture
def patient(start_server, database_url, site, tmp_path):
    patient = Patient(tmp_path / "data", database_url)
    patient.server = start_server()
    patient.client = patient.server.sign_in()
    fill_account(patient.server, patient.client, site)
    patient.server.run(patient.server.features.fetching.wait())
    return patient


def test_what_is_derived_is_reported_and_then_repaired(patient, database_kind):
    before, key = patient.seen(), "rowid" if database_kind == "sqlite" else "id"
    assert patient.doctor() == WELL
    patient.damage(
        "UPDATE subscriptions SET unread = 9, total = 0, favorites = 4",
        "UPDATE links SET category_id = NULL, is_labelled = false, highlight_count = 0",
        "UPDATE links SET is_hidden = true WHERE id = 1",
        "UPDATE link_labels SET sort_at = 0, is_read = NOT is_read",
        f"DELETE FROM search_index WHERE {key} > 1",
        f"DELETE FROM search_index_of_highlights WHERE {key} > 0",
        "INSERT INTO search_index (rowid, text) VALUES (999, 'x')"
        if database_kind == "sqlite"
        else "INSERT INTO search_index VALUES (999, '', 'x')",
    )
    damaged = patient.seen()

    code, said = patient.doctor("--no-repair")
    assert (code, [part for part in PARTS if "without --no-repair" in said[part]]) == (
        1,
        ["Counters", "Search index"],
    )
    assert patient.seen() == damaged != before

    code, said = patient.doctor()
    assert (code, said["Counters"].count("Repaired."), said["Search index"].count("Repaired.")) == (0, 3, 1)
    assert (patient.seen(), patient.doctor("--no-repair")) == (before, WELL)


def test_what_cannot_be_derived_is_named_with_its_fix(patient):
    page = patient.client.article("My title")["id"]
    patient.damage(
        "UPDATE bodies SET packed = hash WHERE id ="
        f" (SELECT body_id FROM articles JOIN links ON shown_id = articles.id WHERE links.id = {page})",
        "UPDATE media SET data = (SELECT hash FROM bodies LIMIT 1) WHERE content_type = 'image/png'",
        "UPDATE feeds SET credentials = (SELECT proof FROM sealing) WHERE credentials IS NOT NULL",
        "UPDATE sealing SET previous_proof = proof",
    )
    patient.keyset.path.chmod(0o644)

    code, said = patient.doctor()

    assert code == 1
    for part in ("Texts", "Files"):
        assert said[part].startswith(
            f"Damaged: 1, in the articles with the ids {page}. Check the disk. Restore"
        )
    for words in ("chmod 600", "leafpost keys rotate", "feeds.credentials that no key opens: 1."):
        assert words in said["Keys"]

    patient.keyset.path.unlink()
    assert "leafpost keys forget" in patient.doctor()[1]["Keys"]


@on_sqlite
def test_damaged_indexes_are_made_again(patient, start_server):
    before = patient.seen()
    patient.server.stop()
    with closing(apsw.Connection(str(patient.database))) as driver:
        driver.execute("UPDATE search_index_data SET block = zeroblob(length(block)) WHERE id > 10")
        # An index that is said to cover other rows than it does.
        unread = driver.execute("SELECT sql FROM sqlite_master WHERE name = 'links_unread'").get
        driver.execute("DROP INDEX links_unread; " + unread.replace("is_read = 0", "is_read = 1"))
        driver.pragma("writable_schema", True)
        driver.execute("UPDATE sqlite_master SET sql = ? WHERE name = 'links_unread'", [unread])

    code, said = patient.doctor()

    assert (code, said["Database"]) == (
        0,
        "The index links_unread disagrees with its table. Repaired. The search index is damaged. Repaired.",
    )
    patient.client = start_server().sign_in(patient.client.user["username"])
    assert (patient.seen(), patient.doctor()) == (before, WELL)


@on_sqlite
@pytest.mark.parametrize("is_stale", [False, True], ids=["blank-page", "stale-page"])
def test_a_damaged_table_is_left_alone(patient, is_stale):
    patient.server.stop()
    with closing(apsw.Connection(str(patient.database))) as driver:
        page = driver.execute("SELECT rootpage FROM sqlite_master WHERE name = 'links'").get
        size = driver.pragma("page_size")
    as_it_was = patient.database.read_bytes()[(page - 1) * size :][:size]
    patient.damage("UPDATE links SET is_read = NOT is_read")
    with patient.database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(as_it_was if is_stale else bytes(size))
    before = patient.database.read_bytes()

    code, said = patient.doctor()

    assert (code, list(said)) == (1, ["Database"])
    assert "Restore a backup" in said["Database"]
    assert patient.database.read_bytes() == before


def test_it_creates_no_database(database_url, tmp_path):
    code, output = Instance(tmp_path / "data", database_url).run("doctor")

    assert (code, "no Leafpost database" in output or "never run" in output) == (1, True)
