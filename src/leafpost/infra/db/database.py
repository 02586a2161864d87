"""The ways to run SQL. Which thread does the work is each database's own choice."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from typing import ClassVar, TypeVar, TypeVarTuple

from sqlalchemy import select

from leafpost.infra.db.connection import Connection
from leafpost.schema.accounts import users

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_ANYTHING = select(users.c.id).limit(1)


class Database(ABC):
    dialect: ClassVar[str]

    @abstractmethod
    def read(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        """A read that an index keeps to about a millisecond."""

    @abstractmethod
    def scan(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        """A read that may take longer. It never runs on the event loop, and stops when cancelled."""

    @abstractmethod
    def write(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        """One transaction, on disk when this returns. `work` may be run again after a deadlock."""

    @abstractmethod
    def write_bulk(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        """As `write`, for a chunk of background work: people's own writes go first."""

    def write_patiently(
        self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments
    ) -> Awaitable[T]:
        """As `write_bulk`, for one of many small pieces. It may wait a moment to share a commit."""
        return self.write_bulk(work, *arguments)

    def preparing_a_write(self) -> AbstractContextManager[None]:
        """Patient writes wait only while another is being prepared."""
        return nullcontext()

    async def ping(self) -> None:
        await self.read(lambda connection: connection.scalar(_ANYTHING))

    @abstractmethod
    async def tidy(self) -> None:
        """Upkeep, after many rows have come or gone."""

    @abstractmethod
    async def close(self) -> None: ...
