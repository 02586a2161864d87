"""From the name of a stream to what it holds."""

from leafpost.domain.errors import MalformedError
from leafpost.domain.names import folded
from leafpost.features.catalogue import Features
from leafpost.features.library.syncing import Criteria, Place, State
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
_MOST_FILTERS, _LONGEST_NAME = 50, 3_000


class Streams:
    def __init__(self, features: Features, user_id: int) -> None:
        self._features = features
        self._user_id = user_id

    async def resolve(self, stream: str) -> State | Place:
        """A feed or a label that does not exist holds nothing."""
        stream = canonical(stream[:_LONGEST_NAME])
        if stream in ("", "reading-list"):
            return "everything"
        if stream.startswith(STATE):
            return _STATES.get(stream.removeprefix(STATE), "nothing")
        if stream.startswith("feed/"):
            feed_id = await self.feed_id(stream)
            return (
                "unfollowed"
                if feed_id == unfollowed.FEED_ID
                else Place("feed", feed_id)
                if feed_id
                else "nothing"
            )
        if (name := label_name(stream)) is not None:
            return await self._named(name) or "nothing"
        if stream.startswith("user/-/state/"):
            return "nothing"
        raise MalformedError("This is not the name of a stream.")

    async def feed_id(self, stream: str) -> int | None:
        name = stream.removeprefix("feed/")
        if name.isascii() and name.isdigit():
            return int(name) if len(name) < 19 else None
        feeds = await self._features.subscriptions.of_user(self._user_id)
        return next((feed.id for feed in feeds if feed.feed_url == name), None)

    async def criteria(self, stream: str, given: Parameters) -> Criteria:
        within = tuple(
            [await self.resolve(name) for name in (stream, *given.all("it")[:_MOST_FILTERS]) if name]
        )
        without = tuple([await self.resolve(name) for name in given.all("xt")[:_MOST_FILTERS] if name])
        if "read" in without:  # The same, spelled so that an index serves it.
            within, without = (*within, "unread"), tuple(group for group in without if group != "read")
        since, cursor, is_rising = given.number("ot") or None, given.number("c"), given.text("r") == "o"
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

    async def _named(self, name: str) -> Place | None:
        """Folders and labels share one namespace, and the folder wins."""
        wanted = folded(" ".join(name.split()))
        for category in await self._features.categories.of_user(self._user_id):
            if folded(category.name) == wanted:
                return Place("category", category.id)
        for label in await self._features.labels.of_user(self._user_id):
            if folded(label.name) == wanted:
                return Place("label", label.id)
        return None
