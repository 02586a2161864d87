import asyncio
import fcntl
import threading
import time

import pytest
from sqlalchemy import bindparam, insert, select, text, update

from leafpost.infra.db import DuplicateError, among, bound, lock_users
from leafpost.infra.db.errors import VanishedError
from leafpost.infra.db.opening import open_database
from leafpost.schema.accounts import users
from leafpost.schema.infra import events, job_inputs, signing_keys
from tests.support.waiting import until

pytestmark = pytest.mark.anyio

ADD = insert(signing_keys).values(key=b"", **bound("purpose"))
NAMES = select(signing_keys.c.purpose).order_by(signing_keys.c.purpose)
ENDLESS = text("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n")


def add(connection, name, then=None):
    connection.run(ADD, purpose=name)
    return then(connection) if then else name


def stored(db):
    return db.read(lambda connection: connection.scalars(NAMES))


async def held_up(db):
    """Occupies SQLite's writer until the event is set, so that the next writes wait together."""
    has_begun, go = threading.Event(), threading.Event()
    db.write(lambda _: (has_begun.set(), go.wait(30)))
    await asyncio.to_thread(has_begun.wait)
    return go


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        pytest.param(lambda _: 1 / 0, ZeroDivisionError, id="bug"),
        pytest.param(lambda connection: add(connection, "bad"), DuplicateError, id="duplicate"),
        pytest.param(
            lambda connection: connection.run_each(ADD, [{"purpose": "bad"}]),
            DuplicateError,
            id="duplicate-among-many",
        ),
        pytest.param(
            lambda connection: connection.run(insert(job_inputs).values(job_id=9, data="")),
            VanishedError,
            id="missing-reference",
        ),
    ],
)
async def test_a_failing_write_leaves_nothing_and_spoils_no_other(db, failure, error):
    called = []

    def write(connection, name, then):
        connection.after_commit.append(lambda: called.append(name))
        return add(connection, name, then)

    go = await held_up(db)
    writes = [db.write(write, name, then) for name, then in (("a", None), ("bad", failure), ("c", None))]
    go.set()
    first, failed, last = await asyncio.gather(*writes, return_exceptions=True)

    assert (first, type(failed), last) == ("a", error, "c")
    assert await stored(db) == sorted(called) == ["a", "c"]


@pytest.mark.parametrize("failing", ["a", "b", "c"])
async def test_a_failing_patient_write_spoils_no_other(db, failing):
    called = []

    def write(connection, name):
        connection.after_commit.append(lambda: called.append(name))
        connection.run_each_later(ADD, [{"purpose": f"{name} later"}])
        return add(connection, name, (lambda _: 1 / 0) if name == failing else None)

    go = await held_up(db)
    writes = [db.write_patiently(write, name) for name in "abc"]
    go.set()
    outcomes = dict(zip("abc", await asyncio.gather(*writes, return_exceptions=True), strict=True))

    assert type(outcomes.pop(failing)) is ZeroDivisionError
    assert list(outcomes) == list(outcomes.values()) == sorted(called)
    assert await stored(db) == [each for name in outcomes for each in (name, f"{name} later")]


@pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
async def test_a_patient_write_is_refused_only_over_what_is_stored(db):
    go = await held_up(db)
    _, second = (db.write_patiently(add, "a") for _ in range(2))
    go.set()

    with pytest.raises(DuplicateError):
        await second
    assert await stored(db) == ["a"]


async def test_a_patient_write_does_not_wait_for_ever_for_company(db):
    with db.preparing_a_write():
        await db.write_patiently(add, "a")
        assert await stored(db) == ["a"]


async def test_what_is_left_for_later_keeps_its_order_and_fails_with_its_write(db):
    remove = signing_keys.delete().where(signing_keys.c.purpose == bindparam("name"))

    def write(connection, *names):
        connection.run_each_later(ADD, [{"purpose": "gone"}])
        connection.run_each_later(remove, [{"name": "gone"}])
        connection.run_each_later(ADD, [{"purpose": name} for name in names])

    await db.write(write, "a")
    with pytest.raises(DuplicateError):
        await db.write(write, "b", "a")

    assert await stored(db) == ["a"]


async def test_inserted_rows_get_their_own_ids_in_order(db):
    statement = insert(events).values(user_id=1, payload="", created_at=0, **bound("subject"))
    statement = statement.returning(events.c.id)

    ids = []
    for names in ("abc", "", "de"):
        rows = [{"subject": name} for name in names]
        ids += await db.write(lambda connection, rows=rows: connection.insert_each(statement, rows))

    found = await db.read(lambda connection: connection.all(select(events.c.id, events.c.subject)))
    assert dict(found) == dict(zip(ids, "abcde", strict=True))


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_statements_that_are_built_anew_do_not_pile_up_in_the_server(db):
    def ask(connection):
        assert [connection.scalar(text(f"SELECT {n}")) for n in range(700)] == list(range(700))
        return connection.scalar(text("SELECT count(*) FROM pg_prepared_statements"))

    assert await db.read(ask) < 300


async def test_readers_neither_wait_for_a_write_nor_see_it_early(db):
    has_written, go = threading.Event(), threading.Event()
    writing = db.write(add, "a", lambda _: (has_written.set(), go.wait(30)))
    await asyncio.to_thread(has_written.wait)

    assert await stored(db) == []

    go.set()
    await writing
    assert await db.scan(lambda connection: connection.scalars(NAMES)) == ["a"]


@pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
async def test_peoples_writes_go_before_bulk_work(db):
    order = []
    go = await held_up(db)
    writes = [db.write_bulk(lambda _: order.append("bulk")), db.write(lambda _: order.append("person"))]

    go.set()
    await asyncio.gather(*writes)

    assert order == ["person", "bulk"]


async def test_a_process_that_keeps_writing_lets_another_in(tmp_path):
    command, server = open_database(tmp_path / "leafpost.db"), open_database(tmp_path / "leafpost.db")
    order, go = [], await held_up(command)
    chunks = [command.write_bulk(lambda _: (order.append("chunk"), time.sleep(0.03))) for _ in range(5)]
    mark = server.write(lambda _: order.append("mark"))
    with (tmp_path / "leafpost.turn").open() as turnstile:
        await until(lambda: asyncio.to_thread(is_locked, turnstile))

    go.set()
    await asyncio.gather(mark, *chunks)

    assert order == ["mark", *["chunk"] * 5]
    await asyncio.gather(command.close(), server.close())


def is_locked(file):
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return fcntl.flock(file, fcntl.LOCK_UN)


async def test_writes_under_a_users_lock_take_turns(db):
    ann = users.c.id == 1

    def count(connection):
        lock_users(connection, [1])
        seen = connection.scalar(select(users.c.created_at).where(ann))
        connection.run(update(users).where(ann).values(created_at=seen + 1))
        return seen

    assert sorted(await asyncio.gather(*(db.write(count) for _ in range(30)))) == list(range(30))


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_a_deadlock_is_tried_again(db):
    both, called = threading.Barrier(2), []
    have_met = set()

    def lock(connection, first, second):
        connection.run(text("SET LOCAL deadlock_timeout = '20ms'"))
        connection.after_commit.append(lambda: called.append(first))
        lock_users(connection, [first])
        if first not in have_met:
            have_met.add(first)
            both.wait(30)
        lock_users(connection, [second])
        add(connection, str(first))

    await asyncio.gather(db.write(lock, 1, 2), db.write(lock, 2, 1))

    assert (await stored(db), sorted(called)) == (["1", "2"], [1, 2])


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_a_write_that_hides_a_failed_statement_is_not_taken_for_stored(db):
    def hide_failure(connection):
        with pytest.raises(DuplicateError):
            add(connection, "a")

    with pytest.raises(RuntimeError):
        await db.write(add, "a", hide_failure)


@pytest.mark.parametrize(
    ("column", "values", "found"),
    [
        pytest.param("id", [], [], id="none"),
        pytest.param("id", [2, 2**63 - 1], [2], id="largest"),
        pytest.param("id", list(range(40_000)), [1, 2], id="more-than-a-statement-has-parameters"),
        pytest.param("username", ["ann", 'b"{,}\\ob'], [1], id="text"),
    ],
)
async def test_among(db, column, values, found):
    query = select(users.c.id).where(among(users.c[column], "values")).order_by(users.c.id)

    assert await db.read(lambda connection: connection.scalars(query, values=values)) == found


async def test_a_cancelled_scan_stops(db):
    has_begun, has_ended = threading.Event(), threading.Event()

    def endless(connection):
        try:
            has_begun.set()
            connection.scalar(ENDLESS)
        finally:
            has_ended.set()

    scan = asyncio.ensure_future(db.scan(endless))
    await asyncio.to_thread(has_begun.wait)
    await asyncio.sleep(0.1)
    scan.cancel()

    assert await asyncio.to_thread(has_ended.wait, 30)
    assert await db.scan(lambda connection: connection.scalars(NAMES)) == []


@pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
async def test_tidying_gives_space_back(db):
    def pages():
        return db.read(lambda connection: connection.scalar(text("PRAGMA page_count")))

    before = await pages()
    await db.write(
        lambda connection: connection.run(insert(signing_keys).values(purpose="a", key=bytes(9_000_000)))
    )
    await db.write(lambda connection: connection.run(signing_keys.delete()))
    assert await pages() > before

    await db.tidy()

    assert await pages() <= before + 2


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_tidying_tells_the_planner_of_a_table_that_has_filled(db):
    rows = [{"purpose": str(number)} for number in range(2_000)]
    believed = text("SELECT reltuples FROM pg_class WHERE oid = 'signing_keys'::regclass")
    await db.write(lambda connection: connection.run_each(ADD, rows))

    await db.tidy()

    assert await db.read(lambda connection: connection.scalar(believed)) == len(rows)
