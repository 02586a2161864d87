from typing import Generic, TypeVar

from msgspec import Struct

from leafpost.features.library.values import Pagination

T = TypeVar("T")


class Data(Struct, Generic[T]):
    data: T


class Page(Struct, Generic[T]):
    data: list[T]
    pagination: Pagination


class Problem(Struct):
    code: str
    message: str
    fields: dict[str, str] = {}


class Failure(Struct):
    error: Problem
