"""What becomes of the drivers' errors."""

from leafpost.domain.errors import ConflictError, UnavailableError


class DuplicateError(ConflictError):
    message = "This already exists."


class VanishedError(ConflictError):
    message = "Something that this refers to was removed meanwhile."


class StorageFullError(UnavailableError):
    code = "STORAGE_FULL"
    message = "The server's disk is full, so this was not saved. What was stored before is safe."


class DatabaseUnavailableError(UnavailableError):
    code = "DATABASE_UNAVAILABLE"
    message = "The database is unavailable. Try again shortly."


class DamagedDatabaseError(UnavailableError):
    code = "DATABASE_DAMAGED"
    message = "The database file is damaged. Whoever runs this server should run `leafpost doctor`."


class OutageError(DatabaseUnavailableError):
    """PostgreSQL is away. The watchdog logs that once, so those who meet it need not."""
