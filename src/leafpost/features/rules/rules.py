"""A user's rules: making, changing and removing them."""

import asyncio

from sqlalchemy import delete, update

from leafpost.domain.protocols import Publisher
from leafpost.features.rules.announcing import announce_rules
from leafpost.features.rules.storing import (
    THIS,
    check_scope,
    new_revision,
    rule_of,
    rule_row,
    rule_rows,
    store_rule,
)
from leafpost.features.rules.values import Rule, RuleDraft, RuleNotFoundError
from leafpost.formats.rules.conditions import check_conditions
from leafpost.infra.db import Connection, Database, bound, lock_users
from leafpost.schema.rules import rules

_SWITCH = update(rules).where(THIS).values(bound("is_enabled", "revision"))
_DELETE = delete(rules).where(THIS)


class Rules:
    def __init__(self, db: Database, publisher: Publisher) -> None:
        self._db = db
        self._publisher = publisher

    async def of_user(self, user_id: int) -> list[Rule]:
        return [rule_of(row) for row in await self._db.read(rule_rows, user_id)]

    async def store(self, user_id: int, rule_id: int | None, draft: RuleDraft) -> Rule:
        """Without an id, it is a new one."""
        steps = await asyncio.to_thread(check_conditions, draft.conditions)

        def store(connection: Connection) -> Rule:
            lock_users(connection, (user_id,))
            if rule_id:
                rule_row(connection, user_id, rule_id)
            check_scope(connection, user_id, draft.scope)
            stored_id = store_rule(connection, user_id, rule_id, draft, steps)
            announce_rules(connection, self._publisher, user_id, [stored_id])
            return rule_of(rule_row(connection, user_id, stored_id))

        return await self._db.write(store)

    async def switch(self, user_id: int, rule_id: int, is_enabled: bool) -> Rule:
        def switch(connection: Connection) -> Rule:
            lock_users(connection, (user_id,))
            connection.run(
                _SWITCH, owner_id=user_id, rule_id=rule_id, is_enabled=is_enabled, revision=new_revision()
            )
            announce_rules(connection, self._publisher, user_id, [rule_id])
            return rule_of(rule_row(connection, user_id, rule_id))

        return await self._db.write(switch)

    async def delete(self, user_id: int, rule_id: int) -> None:
        def remove(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            if not connection.run(_DELETE, owner_id=user_id, rule_id=rule_id):
                raise RuleNotFoundError
            announce_rules(connection, self._publisher, user_id, [rule_id])

        await self._db.write(remove)
