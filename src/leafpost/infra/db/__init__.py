"""SQLite and PostgreSQL behind one interface. Queries are written once, in SQLAlchemy Core."""

from leafpost.infra.db.connection import Connection, Row
from leafpost.infra.db.database import Database
from leafpost.infra.db.errors import DuplicateError
from leafpost.infra.db.locks import lock_users
from leafpost.infra.db.statements import DrivenJoin, PerDialect, Statement, among, bound, upsert

__all__ = [
    "Connection",
    "Database",
    "DrivenJoin",
    "DuplicateError",
    "PerDialect",
    "Row",
    "Statement",
    "among",
    "bound",
    "lock_users",
    "upsert",
]
