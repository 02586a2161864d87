"""A rule and the articles that are already there: a preview, and the job that applies it."""

import asyncio
from datetime import datetime
from functools import cache
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, and_, bindparam, func, select

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError
from leafpost.domain.protocols import Publisher
from leafpost.features.library.loading import OWN_LINKS, load_articles
from leafpost.features.library.selection import IS_SAVED, NEWEST_ID
from leafpost.features.rules.acting import act, sift
from leafpost.features.rules.storing import THIS, check_scope, conditions_of, rule_row
from leafpost.features.rules.values import RuleFilter, RuleScope
from leafpost.formats.rules.conditions import check_conditions
from leafpost.formats.rules.matching import Matcher, Sieve
from leafpost.formats.rules.model import ScopeKind
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.jobs import Job, Jobs, Run
from leafpost.schema.feeds import subscriptions
from leafpost.schema.infra import jobs
from leafpost.schema.library import VISIBLE, links
from leafpost.schema.rules import rules

APPLY_RULE = "apply-rule"

_PREVIEWED, _SHOWN = 2_000, 10
_AT_ONCE = 250
# Saving copies each article's text.
_SAVED_AT_ONCE = 50
_RUNNING_AT_ONCE = 5

_OWN = links.c.user_id == bindparam("user_id")
_FROM_FEEDS = select(subscriptions.c.id).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.feed_id.is_not(None)
)
# As one true-or-false value, a condition does not lure the planner away from the index that is in order.
_IN_SCOPE: dict[ScopeKind, ColumnElement[bool]] = {
    "feeds": and_(_OWN, VISIBLE, links.c.subscription_id.in_(_FROM_FEEDS).is_(True)),
    "folder": and_(_OWN, VISIBLE, links.c.category_id == bindparam("scope_id")),
    "feed": and_(VISIBLE, links.c.subscription_id == bindparam("scope_id")),
    "saved": and_(_OWN, VISIBLE, links.c.saved_at.is_not(None)),
}
# For reading a scope in one go, and not a chunk of ids at a time.
_WHOLE_SCOPE = _IN_SCOPE | {"saved": IS_SAVED}
_REVISION = select(rules.c.revision).where(THIS)
_STILL_THERE = select(links.c.id).where(OWN_LINKS)
_RUNNING = select(func.count()).where(
    jobs.c.user_id == bindparam("user_id"), jobs.c.kind == APPLY_RULE, jobs.c.finished_at.is_(None)
)


class PreviewedArticle(Struct):
    id: int
    title: str
    feed_name: str | None
    date: datetime


class RulePreview(Struct):
    examined: int
    """The newest articles in the scope, up to 2,000."""
    matched: int
    articles: list[PreviewedArticle]
    """The newest ten that match."""


class _Order(Struct):
    rule_id: int
    revision: int
    up_to: int


class _Progress(Struct):
    after: int = 0
    matched: int = 0


class RulesBusyError(ConflictError):
    code = "RULES_BUSY"
    message = f"{_RUNNING_AT_ONCE} rules are being applied already. Try again when one is done."


class RuleTrials:
    def __init__(self, db: Database, jobs: Jobs, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._jobs = jobs
        self._publisher = publisher
        self._clock = clock

    async def preview(self, user_id: int, asked: RuleFilter) -> RulePreview:
        await asyncio.to_thread(check_conditions, asked.conditions)
        sieve = Sieve(await asyncio.to_thread(Matcher, [(asked.match, asked.conditions)]), [0])
        ids = await self._db.scan(_newest, user_id, asked.scope)
        met: set[int] = set()
        for start in range(0, len(ids), _AT_ONCE):
            met.update(await self._db.scan(_matching, sieve, ids[start : start + _AT_ONCE]))
        shown = await self._db.read(load_articles, user_id, [key for key in ids if key in met][:_SHOWN])
        articles = [
            PreviewedArticle(
                a.id, a.title, a.feed.name if a.feed else None, a.published_at or a.discovered_at
            )
            for a in shown
        ]
        return RulePreview(len(ids), len(met), articles)

    async def apply(self, user_id: int, rule_id: int) -> Job:
        order, total = await self._db.scan(_size_up, user_id, rule_id)

        def record(connection: Connection) -> Run:
            lock_users(connection, (user_id,))
            if connection.scalar(_RUNNING, user_id=user_id) >= _RUNNING_AT_ONCE:
                raise RulesBusyError
            return self._jobs.create(connection, user_id, APPLY_RULE, order, total=total, is_listed=True)

        run = await self._db.write(record)
        self._jobs.start(run, self.run)
        return run.job

    async def run(self, run: Run) -> dict[str, int]:
        """Matching is done outside the writer. Changing or deleting the rule stops the job."""
        order = await self._jobs.given(run, _Order)
        progress: _Progress = run.saved_state(_Progress) or _Progress()
        rule = await self._db.read(rule_row, run.user_id, order.rule_id)
        sieve = Sieve(await asyncio.to_thread(Matcher, [(rule.quantifier, conditions_of(rule))]), [0])
        while ids := await self._db.scan(_next, rule, progress.after, order.up_to):
            met = await self._db.scan(_matching, sieve, ids)
            if rule.saves and len(met) > _SAVED_AT_ONCE:
                met = met[:_SAVED_AT_ONCE]
                ids = ids[: ids.index(met[-1]) + 1]
            further = _Progress(ids[-1], progress.matched + len(met))
            if not await self._db.write_bulk(self._act, run, order, rule, met, len(ids), further):
                return {"matched": progress.matched, "stopped": 1}
            progress = further
        return {"matched": progress.matched, "stopped": 0}

    def _act(
        self,
        connection: Connection,
        run: Run,
        order: _Order,
        rule: Row,
        met: list[int],
        steps: int,
        progress: _Progress,
    ) -> bool:
        lock_users(connection, (run.user_id,))
        if connection.scalar(_REVISION, owner_id=run.user_id, rule_id=rule.id) != order.revision:
            return False
        ids = connection.scalars(_STILL_THERE, user_id=run.user_id, ids=met)
        act(connection, self._publisher, run.user_id, [(rule, ids)], self._clock())
        self._jobs.advance(connection, run, steps, state=progress)
        return True


def _matching(connection: Connection, sieve: Sieve, ids: list[int]) -> list[int]:
    return sorted(link.id for link in sift(connection, sieve, ids, {}).get(0, ()))


def _newest(connection: Connection, user_id: int, scope: RuleScope) -> list[int]:
    check_scope(connection, user_id, scope)
    return connection.scalars(_newest_in(scope.kind), user_id=user_id, scope_id=scope.id)


def _size_up(connection: Connection, user_id: int, rule_id: int) -> tuple[_Order, int]:
    rule = rule_row(connection, user_id, rule_id)
    check_scope(connection, user_id, RuleScope(rule.scope, rule.scope_id))
    count = select(func.count()).where(_WHOLE_SCOPE[rule.scope])
    order = _Order(rule_id, rule.revision, connection.scalar(NEWEST_ID, user_id=user_id))
    return order, connection.scalar(count, user_id=user_id, scope_id=rule.scope_id)


def _next(connection: Connection, rule: Row, after: int, up_to: int) -> list[int]:
    place = {"user_id": rule.user_id, "scope_id": rule.scope_id}
    return connection.scalars(_next_in(rule.scope), after=after, up_to=up_to, **place)


@cache
def _newest_in(kind: ScopeKind) -> Select[*tuple[Any, ...]]:
    newest_first = (links.c.sort_at.desc(), links.c.id.desc())
    return select(links.c.id).where(_WHOLE_SCOPE[kind]).order_by(*newest_first).limit(_PREVIEWED)


@cache
def _next_in(kind: ScopeKind) -> Select[*tuple[Any, ...]]:
    arrived = (links.c.id > bindparam("after"), links.c.id <= bindparam("up_to"))
    return (
        select(links.c.id)
        .where(_OWN, *arrived, _IN_SCOPE[kind].is_(True))
        .order_by(links.c.id)
        .limit(_AT_ONCE)
    )
