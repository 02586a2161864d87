from sqlalchemy import Column, Float, Table

from leafpost.schema.columns import counter, flag, metadata, number, string

# Servers and workers, as each last described itself. Of those that are gone, the last worker stays.
processes = Table(
    "processes",
    metadata,
    string("id", primary_key=True),
    string("description"),
    flag("is_worker"),
    flag("has_stopped"),
    number("seen_at"),
    info={"is_transient": True},
)

# Whole-table chores: when a worker is next to do each, and how far a sweep has got.
chores = Table(
    "chores",
    metadata,
    string("name", primary_key=True),
    counter("due_at"),
    counter("done_up_to"),
    info={"is_transient": True},
)

# The metrics of all processes together. Labels are values with spaces between them.
measures = Table(
    "measures",
    metadata,
    string("name", primary_key=True),
    string("labels", primary_key=True),
    Column("value", Float, nullable=False),
    info={"is_transient": True},
)
