"""Reading and changing modules."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, select

from leafpost.domain.errors import ConflictError, NotFoundError
from leafpost.domain.events import ModuleChanged
from leafpost.domain.protocols import Publisher
from leafpost.domain.validation import converted
from leafpost.features.accounts.stamps import store_modules_stamp
from leafpost.features.modules.configs import CONFIGS, MAX_VIEWS, ViewKey, ViewPreferences
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users, upsert
from leafpost.infra.json import to_json
from leafpost.schema.accounts import users
from leafpost.schema.modules import modules


class Module(Struct, frozen=True):
    name: str
    is_enabled: bool
    config: dict[str, Any]
    revision: int


class UnknownModuleError(NotFoundError):
    code = "MODULE_NOT_FOUND"
    message = "There is no module with this name."


class StaleRevisionError(ConflictError):
    code = "STALE_REVISION"
    message = "These settings were changed elsewhere. Load them again and retry."


_OF_USER = select(modules).where(modules.c.user_id == bindparam("user_id"))
_OF_USERS = select(modules).where(among(modules.c.user_id, "ids"))
_USER = select(users.c.id).where(users.c.id == bindparam("user_id"))
_STORE = upsert(
    lambda insert: (
        insert(modules)
        .values(bound("user_id", "name", "is_enabled", "config", "revision"))
        .on_conflict_do_update(
            index_elements=["user_id", "name"], set_=bound("is_enabled", "config", "revision")
        )
    )
)


class Modules:
    def __init__(self, db: Database, publisher: Publisher) -> None:
        self._db = db
        self._publisher = publisher
        self._views: Batcher[tuple[int, str], ViewPreferences] = Batcher(self._store_views)

    async def patch(
        self,
        user_id: int,
        name: str,
        config: dict[str, Any],
        revision: int | None,
        is_enabled: bool | None = None,
    ) -> Module:
        """Change the given keys. With no revision, the change applies to whatever is there."""
        if name not in CONFIGS:
            raise UnknownModuleError

        def change(connection: Connection) -> Module:
            lock_users(connection, (user_id,))
            module = modules_of(connection, user_id)[name]
            if revision not in (None, module.revision):
                raise StaleRevisionError
            return self._store(connection, user_id, module, config, is_enabled)

        return await self._db.write(change)

    def restore(
        self, connection: Connection, user_id: int, name: str, config: dict[str, Any], is_enabled: bool | None
    ) -> None:
        """Take a module from another server, unless it has been set here. Views go one by one."""
        if name not in CONFIGS:
            raise UnknownModuleError
        lock_users(connection, (user_id,))
        old = modules_of(connection, user_id)[name]
        if name == "views":
            given = msgspec.to_builtins(converted(config, CONFIGS[name], "config"))["views"]
            config = {"views": dict([*(given | old.config["views"]).items()][-MAX_VIEWS:])}
        elif old.revision:
            return
        if old.config | config != old.config or is_enabled not in (None, old.is_enabled):
            self._store(connection, user_id, old, config, is_enabled)

    def set_view(self, user_id: int, key: str, preferences: ViewPreferences) -> None:
        """Written within a second."""
        converted(key, ViewKey, "key")
        self._views.add((user_id, key), preferences)

    async def close(self) -> None:
        await self._views.close()

    def _store(
        self,
        connection: Connection,
        user_id: int,
        old: Module,
        config: dict[str, Any],
        is_enabled: bool | None,
    ) -> Module:
        checked = msgspec.to_builtins(converted(old.config | config, CONFIGS[old.name], "config"))
        new = Module(
            old.name, old.is_enabled if is_enabled is None else is_enabled, checked, old.revision + 1
        )
        connection.run(
            _STORE,
            user_id=user_id,
            name=new.name,
            is_enabled=new.is_enabled,
            config=to_json(new.config),
            revision=new.revision,
        )
        store_modules_stamp(connection, user_id, stamp_of(_stored(connection, user_id)))
        self._publisher.publish(connection, user_id, ModuleChanged(new))
        return new

    async def _store_views(self, changes: dict[tuple[int, str], ViewPreferences]) -> None:
        by_user: dict[int, dict[str, Any]] = {}
        for (user_id, key), preferences in changes.items():
            by_user.setdefault(user_id, {})[key] = msgspec.to_builtins(preferences)

        def store(connection: Connection) -> None:
            lock_users(connection, by_user)
            for user_id, changed in by_user.items():
                if connection.scalar(_USER, user_id=user_id):
                    module = modules_of(connection, user_id)["views"]
                    # Those of long-gone feeds are the first to go.
                    others = [view for view in module.config["views"].items() if view[0] not in changed]
                    latest = [*others, *changed.items()][-MAX_VIEWS:]
                    self._store(connection, user_id, module, {"views": dict(latest)}, None)

        await self._db.write(store)


def modules_of(connection: Connection, user_id: int) -> dict[str, Module]:
    return with_defaults(_stored(connection, user_id))


def stored_modules(connection: Connection, user_ids: Sequence[int]) -> dict[int, list[Module]]:
    """Those that each user has set, as they were set."""
    found: dict[int, list[Module]] = {user_id: [] for user_id in user_ids}
    for row in connection.all(_OF_USERS, ids=list(user_ids)):
        found[row.user_id].append(_module(row))
    return found


def with_defaults(stored: Iterable[Module]) -> dict[str, Module]:
    """Every module, with defaults for what was never set."""
    found = {name: Module(name, True, msgspec.to_builtins(config()), 0) for name, config in CONFIGS.items()}
    for module in stored:
        if default := found.get(module.name):
            found[module.name] = msgspec.structs.replace(module, config=default.config | module.config)
    return found


def stamp_of(stored: Iterable[Module]) -> int:
    """A hash of their content, and 0 for none. Revisions would not do: a restored database repeats them."""
    stamp = 0
    for module in stored:
        stamp ^= int.from_bytes(hashlib.sha256(msgspec.json.encode(module)).digest()[:7])
    return stamp


def _stored(connection: Connection, user_id: int) -> list[Module]:
    return [_module(row) for row in connection.all(_OF_USER, user_id=user_id)]


def _module(row: Row) -> Module:
    return Module(row.name, bool(row.is_enabled), msgspec.json.decode(row.config), row.revision)
