"""Asking a Miniflux server what it has."""

import asyncio
import re
from typing import Self

from msgspec import Struct, structs

from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.limits import FEED_BYTES
from leafpost.features.feeds.sources import clean_url
from leafpost.features.saving.images import may_pass
from leafpost.formats import miniflux
from leafpost.formats.urls import split_credentials
from leafpost.infra.fetch import Credentials, Fetcher, FetchError
from leafpost.infra.pool import Pool

_ENTRIES_AT_ONCE = 100
_RETRY_AFTER_SECONDS = (1, 5, 20)
# What people copy: the API's address, or that of the page that they have open.
_AFTER_THE_ROOT = re.compile(r"(?:/(?:v1|unread|keys|feeds|settings))?/*(?:[?#].*)?\Z")


class Login(Struct, frozen=True):
    url: str
    token: str | None = None
    username: str | None = None
    password: str | None = None

    def __repr__(self) -> str:
        return "Login(...)"

    def checked(self) -> Self:
        url = _AFTER_THE_ROOT.sub("", split_credentials(clean_url(self.url, "url"))[0], count=1)
        login = structs.replace(self, url=url, token=(self.token or "").strip() or None)
        if bool(login.token) == bool(login.username and login.password):
            raise InvalidFieldError("token", "Give either a Miniflux API key, or a user name and a password.")
        login.credentials().check()
        return login

    def credentials(self) -> Credentials:
        if self.token:
            return Credentials(headers={"X-Auth-Token": self.token})
        return Credentials(self.username, self.password)


class MinifluxServer:
    def __init__(self, login: Login, fetcher: Fetcher, pool: Pool) -> None:
        self._login = login
        self._fetcher = fetcher
        self._pool = pool

    async def size(self) -> int:
        """How many feeds and entries it has. A wrong address or login shows here."""
        try:
            entries, feeds = await self._get("entries?limit=1"), await self._get("feeds")
        except FetchError as error:
            if error.status == 404:
                raise miniflux.NotMinifluxError from error
            if error.status == 401:
                field, what = ("token", "API key") if self._login.token else ("password", "name and password")
                raise InvalidFieldError(field, f"Miniflux did not accept this {what}.") from error
            raise
        return miniflux.read_total(entries) + len(await self._pool.run(miniflux.read_feeds, feeds))

    async def folders(self) -> list[str]:
        return miniflux.read_folders(await self._get_patiently("categories"))

    async def feeds(self) -> list[miniflux.Feed]:
        return await self._pool.run(miniflux.read_feeds, await self._get_patiently("feeds"))

    async def entries(self, feed_id: int, after: int, limit: int = _ENTRIES_AT_ONCE) -> list[miniflux.Entry]:
        """The next ones, by id. None are left when it is empty."""
        path = f"feeds/{feed_id}/entries?order=id&direction=asc&limit={limit}&after_entry_id={after}"
        try:
            data = await self._get_patiently(path)
        except FetchError as error:
            if error.reason == "too-large" and limit > 1:
                return await self.entries(feed_id, after, limit // 10)
            raise
        return [entry for entry in await self._pool.run(miniflux.read_entries, data) if entry.id > after]

    async def _get_patiently(self, path: str) -> bytes:
        for seconds in _RETRY_AFTER_SECONDS:
            try:
                return await self._get(path)
            except FetchError as error:
                if not may_pass(error):
                    raise
                await asyncio.sleep(seconds)
        return await self._get(path)

    async def _get(self, path: str) -> bytes:
        answer = await self._fetcher.get(
            f"{self._login.url}/v1/{path}",
            limit=FEED_BYTES,
            accept="application/json",
            credentials=self._login.credentials(),
        )
        return answer.body
