"""Rules at work, in the transaction that brings an article or a saved page's text."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import func, select

from leafpost.domain.protocols import Publisher
from leafpost.features.library.delivery import Arrival
from leafpost.features.notifications.notices import Notices
from leafpost.features.rules.acting import act, sift
from leafpost.features.rules.storing import OWN, conditions_of
from leafpost.formats.rules.matching import Matcher, Sieve
from leafpost.infra.db import Connection, Row
from leafpost.schema.rules import rules

_USERS_REMEMBERED = 256

_ENABLED = select(rules).where(OWN, rules.c.is_enabled).order_by(rules.c.id)
_REVISION = select(func.sum(rules.c.revision)).where(OWN, rules.c.is_enabled)

Place = tuple[str, int | None]


class _Compiled(NamedTuple):
    revision: int
    rules: list[Row]
    sieve_for: Callable[[tuple[int, ...]], Sieve]


class RuleSteps:
    def __init__(self, notices: Notices, publisher: Publisher) -> None:
        self._notices = notices
        self._publisher = publisher
        # A place for each user's compiled rules. PostgreSQL's writers are several threads.
        self._slot_of: Callable[[int], list[_Compiled]] = lru_cache(_USERS_REMEMBERED)(lambda _: [])

    def on_arrival(self, connection: Connection, arrival: Arrival) -> None:
        places = {("feeds", None), ("feed", arrival.subscription_id), ("folder", arrival.category_id or 0)}
        met = self._run(connection, arrival.user_id, places, arrival.link_ids, arrival.texts, arrival.now)
        for rule, links in met:
            # One that arrives read is a story that another feed has brought before.
            if rule.notifies and not arrival.is_backlog and (ids := [x.id for x in links if not x.is_read]):
                self._notices.note(connection, arrival.user_id, ids, rule.name, arrival.now)

    def on_saved(self, connection: Connection, user_id: int, link_id: int, now: int) -> None:
        for rule, _ in self._run(connection, user_id, {("saved", None)}, [link_id], {}, now):
            if rule.notifies:
                self._notices.note(connection, user_id, [link_id], rule.name, now)

    def _run(
        self,
        connection: Connection,
        user_id: int,
        places: set[Place],
        link_ids: list[int],
        texts: Mapping[int, str],
        now: int,
    ) -> list[tuple[Row, list[Row]]]:
        """Returns the rules that were met, each with its links as they were before."""
        compiled = self._compiled(connection, user_id)
        if compiled is None:
            return []
        numbers = tuple(n for n, rule in enumerate(compiled.rules) if (rule.scope, rule.scope_id) in places)
        found = sift(connection, compiled.sieve_for(numbers), link_ids, texts) if numbers else {}
        met = [(compiled.rules[number], found[number]) for number in sorted(found)]
        with_ids = [(rule, [link.id for link in links]) for rule, links in met]
        act(connection, self._publisher, user_id, with_ids, now)
        return met

    def _compiled(self, connection: Connection, user_id: int) -> _Compiled | None:
        """Asking the database each time lets a change in any process count at once."""
        revision = connection.scalar(_REVISION, owner_id=user_id)
        if revision is None:
            return None
        slot = self._slot_of(user_id)
        if not slot or slot[0].revision != revision:
            rows = connection.all(_ENABLED, owner_id=user_id)
            matcher = Matcher((row.quantifier, conditions_of(row)) for row in rows)
            sieve_for = lru_cache(64)(lambda numbers: Sieve(matcher, numbers))
            slot[:] = [_Compiled(sum(row.revision for row in rows), rows, sieve_for)]
        return slot[0]
