"""Counts and plans of all that routes and chores run. They share a file so that the tour is taken once."""

from collections import Counter, defaultdict

from sqlalchemy import UniqueConstraint

from leafpost.schema import metadata
from tests.guards.allowed_scans import ALLOWED
from tests.guards.budgets import GROWING, budget_of
from tests.guards.plans import planner_of
from tests.guards.scans import PARTIAL_INDEXES, is_a_scan
from tests.support.routes import ROUTES


def origins(statements):
    return Counter(statement.origin for statement in statements)


def test_every_route_is_called(toured):
    called = {name.partition(": ")[0] for name in toured.large}

    assert [str(route) for route in ROUTES if str(route) not in called] == []


def test_ten_times_the_rows_take_no_more_statements(toured):
    grown = {
        name: origins(statements) - origins(toured.small[name])
        for name, statements in toured.large.items()
        if len(statements) > len(toured.small[name])
    }

    assert {name: more for name, more in grown.items() if name not in GROWING} == {}
    assert grown.keys() == GROWING.keys()


def test_each_call_keeps_to_its_budget(toured):
    over = {
        name: origins(statements)
        for calls in (toured.small, toured.large)
        for name, statements in calls.items()
        if len(statements) > budget_of(name) and name not in GROWING
    }

    assert over == {}


def test_nothing_scans_but_what_is_allowed_to(toured):
    scans = defaultdict(list)
    with planner_of(toured.server) as reads_of:
        for statement in toured.statements:
            for read in reads_of(statement):
                if is_a_scan(read, statement):
                    scans[f"{statement.origin}: {read.table}"].append((read, statement.sql))

    assert {name: found for name, found in scans.items() if name not in ALLOWED} == {}


def test_each_allowed_scan_is_of_a_statement_that_still_runs(toured):
    origins = {statement.origin for statement in toured.statements}

    assert [name for name in ALLOWED if name.partition(": ")[0] not in origins] == []


def test_every_reference_leads_an_index():
    """No plan shows it, but deleting a row looks for all that refer to it."""
    lacking = []
    for table in metadata.tables.values():
        whole = [index for index in table.indexes if index.name not in PARTIAL_INDEXES]
        unique = [rule for rule in table.constraints if isinstance(rule, UniqueConstraint)]
        leading = {next(iter(index.columns)).name for index in (table.primary_key, *whole, *unique)}
        lacking += [str(key.parent) for key in table.foreign_keys if key.parent.name not in leading]

    assert lacking == []
