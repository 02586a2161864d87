"""The views in Valkey: a hash for each user, whose fields each hold a revision, a space and JSON."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from leafpost.domain.clock import DAY
from leafpost.domain.events import UserView
from leafpost.features.modules.modules import Module
from leafpost.infra.valkey.link import PATIENT_SECONDS, ValkeyLink

Fields = dict[bytes, bytes]

_USER, _MODULE = b"user", b"module:"
TOMBSTONE = b"deleted", b"0 {}"
# Each rebuild renews the keys, so only those of a database that is gone run out.
_KEPT_FOR = 7 * DAY
_TOMBSTONE_KEPT_FOR = DAY
_KEYS_AT_ONCE = 1_000

# Each key has three arguments: a field, its new value (empty to remove it), and a value that the
# database has shown to be wrong. Any other value gives way only to a higher revision.
_WRITE = f"""
local function revision(value) return tonumber(string.match(value, '^%d+')) or -1 end
for i, key in ipairs(KEYS) do
  local field, value, wrong = ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i]
  local held = redis.call('HGET', key, field) or ''
  if value == '' then
    if held == wrong then redis.call('HDEL', key, field) end
  elseif field == 'deleted' then
    redis.call('DEL', key)
    redis.call('HSET', key, field, value)
    redis.call('EXPIRE', key, {_TOMBSTONE_KEPT_FOR})
  elseif redis.call('HEXISTS', key, 'deleted') == 0 then
    if held == wrong or revision(value) > revision(held) then redis.call('HSET', key, field, value) end
    redis.call('EXPIRE', key, {_KEPT_FOR})
  end
end
"""
# A key of another type is none of our writing, and would fail every command on it.
_READ = """
local answer = {}
for i, key in ipairs(KEYS) do
  answer[i] = redis.pcall('HGETALL', key)
  if answer[i].err then
    redis.call('DEL', key)
    answer[i] = {}
  end
end
return answer
"""


class StoredViews(Struct, frozen=True):
    user: UserView
    modules: list[Module]
    """Those that the user has set."""


class Change(Struct, frozen=True):
    user_id: int
    field: bytes
    value: bytes
    wrong: bytes = b""


class ViewStore:
    def __init__(self, valkey: ValkeyLink) -> None:
        self._valkey = valkey
        self._prefix = f"{valkey.prefix}user:"

    async def read(self, user_id: int) -> Fields:
        (flat,) = await self._valkey.run(_READ, [self._key(user_id)], [])
        return _paired(flat)

    async def read_many(self, user_ids: Sequence[int]) -> dict[int, Fields]:
        answers = await self._valkey.run(_READ, list(map(self._key, user_ids)), [], PATIENT_SECONDS)
        return dict(zip(user_ids, map(_paired, answers), strict=True))

    async def write(self, changes: Sequence[Change]) -> None:
        """All at once, so no reader sees half of it."""
        if changes:
            keys = [self._key(change.user_id) for change in changes]
            arguments = [it for change in changes for it in (change.field, change.value, change.wrong)]
            await self._valkey.run(_WRITE, keys, arguments, PATIENT_SECONDS)

    async def user_ids(self) -> AsyncIterator[list[int]]:
        """Those that have a key, some at a time. Keys that name no user are removed on the way."""
        cursor = None
        while cursor != 0:
            async with self._valkey.asking(PATIENT_SECONDS) as client:
                cursor, keys = await client.scan(cursor or 0, f"{self._prefix}*", _KEYS_AT_ONCE)
                names = {key: key[len(self._prefix) :] for key in keys}
                ids = {key: int(name) for key, name in names.items() if name.isdigit() and len(name) < 19}
                if others := names.keys() - ids.keys():
                    await client.unlink(*others)
            if ids:
                yield list(ids.values())

    def _key(self, user_id: int) -> str:
        return f"{self._prefix}{user_id}"


def field_of(view: UserView | Module) -> tuple[bytes, bytes]:
    field = _USER if isinstance(view, UserView) else _MODULE + view.name.encode()
    return field, b"%d %b" % (view.revision, msgspec.json.encode(view))


def fields_of(views: StoredViews | None) -> Fields:
    """None is a user who is no more."""
    return dict([field_of(views.user), *map(field_of, views.modules)] if views else [TOMBSTONE])


def views_in(fields: Fields) -> StoredViews | None:
    texts = {field: value.partition(b" ")[2] for field, value in fields.items()}
    try:
        user = msgspec.json.decode(texts.pop(_USER, b""), type=UserView)
        return StoredViews(user, [msgspec.json.decode(text, type=Module) for text in texts.values()])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def corrections(user_id: int, seen: Fields, right: Fields) -> list[Change]:
    """`right` must have been read after `seen`: then whatever differs is wrong, even if it looks newer."""
    removals = [Change(user_id, field, b"", seen[field]) for field in seen.keys() - right.keys()]
    return removals + [
        Change(user_id, field, value, seen.get(field, b""))
        for field, value in right.items()
        if field == _USER or seen.get(field) != value  # The user always, which renews the key.
    ]


def _paired(flat: list[Any]) -> Fields:
    return dict(zip(flat[::2], flat[1::2], strict=True))
