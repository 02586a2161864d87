"""From the name of a stream to what it holds."""

import re

from leafpost.domain.errors import MalformedError
from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.domain.names import folded
from leafpost.features.catalogue import Features
from leafpost.features.library.criteria import Criteria, Place, State
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.names import STATE, canonical, label_name
from leafpost.web.dialects.parameters import Parameters

_STATES: dict[str, State] = {
    "reading-list": "everything",
    "read": "read",
    "starred": "favorites",
    "unread": "unread",
    "kept-unread": "unread",
}
_MOST_FILTERS = 50
_NUMBERED_FEED = re.compile(r"feed/([0-9]{1,18})")


class Streams:
    """For one request, which may name many: each of the user's lists is read once."""

    def __init__(self, features: Features, user_id: int) -> None:
        self._features = features
        self._user_id = user_id
        self._feeds: dict[str, int] | None = None
        self._tags: dict[str, Place] | None = None

    async def resolve(self, stream: str) -> State | Place:
        """A feed or a label that does not exist holds nothing."""
        stream = canonical(stream)
        if stream in ("", "reading-list"):
            return "everything"
        if stream.startswith("user/-/state/"):
            return _STATES.get(stream.removeprefix(STATE), "nothing")
        if stream.startswith("feed/"):
            feed_id = await self.feed_id(stream)
            return unfollowed.group_of(feed_id) if feed_id else "nothing"
        if (name := label_name(stream)) is not None:
            return await self.tag(name) or "nothing"
        raise MalformedError("This is not the name of a stream.")

    async def feed_id(self, stream: str) -> int | None:
        if numbered := _NUMBERED_FEED.fullmatch(stream):
            return int(numbered[1])
        if self._feeds is None:
            feeds = await self._features.subscriptions.of_user(self._user_id)
            self._feeds = {feed.feed_url: feed.id for feed in feeds}
        return self._feeds.get(stream.removeprefix("feed/"))

    async def tag(self, name: str) -> Place | None:
        """Folders and labels share one namespace. The exact spelling wins, and then the folder."""
        if self._tags is None:
            labels = await self._features.labels.ids_by_name(self._user_id)
            folders = await self._features.categories.of_user(self._user_id)
            exact = {name: Place("label", key) for name, key in labels.items()}
            exact |= {folder.name: Place("category", folder.id) for folder in folders}
            self._tags = {_loosely(name): place for name, place in exact.items()} | exact
        return self._tags.get(name) or self._tags.get(_loosely(name))

    async def criteria(self, stream: str, given: Parameters) -> Criteria:
        within = tuple([await self.resolve(name) for name in (stream, *given.all("it", _MOST_FILTERS))])
        without = tuple([await self.resolve(name) for name in given.all("xt", _MOST_FILTERS) if name])
        if "read" in without:  # The same, spelled so that an index serves it.
            within, without = (*within, "unread"), tuple(group for group in without if group != "read")
        since, cursor = given.number("ot") or None, given.number("c") or None
        is_rising = given.text("r") == "o"
        # ReadYou learns that an item was read elsewhere only from this list.
        is_by_marking = "read" in within
        return Criteria(
            within,
            without,
            above_id=cursor if is_rising else None,
            below_id=None if is_rising else cursor,
            arrived_since=None if is_by_marking else since,
            updated_since=since if is_by_marking else None,
            arrived_until=given.number("nt") or None,
        )


def _loosely(name: str) -> str:
    # Cut first: normalising a long run of accents takes quadratic time.
    return folded(" ".join(name.split())[: 8 * NAME_CHARACTERS])
