"""The kinds of column that the tables share."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    false,
    text,
    true,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s_reference",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
    }
)

# In SQLite only a key spelled INTEGER is the row's own id; it holds 64 bits all the same.
Int64 = BigInteger().with_variant(Integer, "sqlite")


def key() -> Column[int]:
    return Column("id", Int64, primary_key=True)


def reference(name: str, target: str, on_delete: str | None = None, **options: Any) -> Column[int]:
    return Column(name, Int64, ForeignKey(target, ondelete=on_delete), **{"nullable": False, **options})


def user_reference(**options: Any) -> Column[int]:
    return reference("user_id", "users.id", "CASCADE", **options)


def number(name: str, **options: Any) -> Column[int]:
    return Column(name, Int64, **{"nullable": False, **options})


def optional_number(name: str, **options: Any) -> Column[int]:
    return Column(name, Int64, **options)


def counter(name: str, **options: Any) -> Column[int]:
    return number(name, server_default=text("0"), **options)


def flag(name: str, default: bool = False) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=true() if default else false())


def string(name: str, **options: Any) -> Column[str]:
    return Column(name, Text, nullable=False, **options)


def optional_string(name: str, **options: Any) -> Column[str]:
    return Column(name, Text, **options)


def partial_index(name: str, condition: ColumnElement[bool], *columns: ColumnElement[Any]) -> Index:
    """A query uses it only if it spells the condition the same way."""
    return Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


def lease() -> tuple[Column[int], Column[int]]:
    return optional_number("lease_holder"), counter("lease_until")


def sealed(name: str, **options: Any) -> Column[bytes]:
    """A secret. The Packer seals for no other kind of column, so a rotation finds every one.

    A value is bound to the names of its table and column, and to its row's primary key. A migration
    that changes any of these must seal it again.
    """
    return Column(name, LargeBinary, info={"is_sealed": True}, **options)


def is_sealed(column: ColumnElement[Any]) -> bool:
    return isinstance(column, Column) and "is_sealed" in column.info
