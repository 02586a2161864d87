"""What rules give and take."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from leafpost.domain.errors import NotFoundError
from leafpost.features.library.values import Filter, SearchOrder
from leafpost.formats.rules.model import Actions, Condition, Quantifier, ScopeKind


class RuleScope(Struct, frozen=True, forbid_unknown_fields=True):
    kind: ScopeKind
    id: Annotated[int, Meta(ge=1, le=2**63 - 1)] | None = None
    """Of the folder or the feed."""


class RuleFilter(Struct, forbid_unknown_fields=True, kw_only=True):
    scope: RuleScope = RuleScope("feeds")
    match: Quantifier = "all"
    conditions: list[Condition] = []
    """With none, every article in the scope matches."""


class RuleDraft(RuleFilter, kw_only=True):
    name: str
    actions: Actions
    is_enabled: bool = True


class Rule(Struct):
    id: int
    name: str
    is_enabled: bool
    scope: RuleScope
    match: Quantifier
    conditions: list[Condition]
    actions: Actions
    missing: list[Literal["scope", "label"]]
    """What it names that is gone. Without its feed or folder it matches nothing."""


class SavedSearch(Struct):
    """All but its id and name are parameters of /api/search."""

    id: int
    name: str
    q: str
    filter: Filter
    order: SearchOrder
    feed_id: int | None
    category_id: int | None
    label_id: int | None


class RuleNotFoundError(NotFoundError):
    code = "RULE_NOT_FOUND"
    message = "There is no such rule."
