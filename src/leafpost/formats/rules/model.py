from typing import Literal

from msgspec import Struct

ScopeKind = Literal["feeds", "folder", "feed", "saved"]
Quantifier = Literal["all", "any"]


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """Length takes `longer_than` and minutes of reading. Other fields take words or an RE2 pattern."""

    field: Literal["title", "text", "title_or_text", "author", "url", "tags", "length"]
    operator: Literal["contains", "matches", "longer_than"]
    value: str | float
    is_negated: bool = False


class Actions(Struct, frozen=True, forbid_unknown_fields=True):
    mark_read: bool = False
    favorite: bool = False
    save: bool = False
    notify: bool = False
    label: str | None = None
    """By name. It is created if it is new."""
