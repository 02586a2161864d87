"""The ZIP's rules and saved searches. A feed goes by its address, a folder and a label by name."""

from typing import Literal

from msgspec import Struct

from leafpost.formats.rules.model import Actions, Condition, Quantifier, ScopeKind

RULES = "rules.jsonl"
SEARCHES = "searches.jsonl"


class ArchivedRule(Struct, kw_only=True):
    name: str
    is_enabled: bool = True
    scope: ScopeKind
    source: str | None = None
    """The scope's feed or folder, unless it is gone."""
    match: Quantifier = "all"
    conditions: list[Condition]
    actions: Actions
    has_lost_label: bool = False


class ArchivedSearch(Struct):
    name: str
    q: str
    filter: Literal["all", "unread", "read", "favorites", "saved", "archived"] = "all"
    order: Literal["newest", "oldest", "relevance"] = "newest"
    feed: str | None = None
    folder: str | None = None
    label: str | None = None
