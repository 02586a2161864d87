"""The one write that a Fever request may carry."""

from contextlib import suppress

from leafpost.domain.errors import NotFoundError
from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.library.values import Selection
from leafpost.features.saving.changes import Change
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.fever.parts import UNFILED_ID, ids_in
from leafpost.web.dialects.parameters import Parameters
from leafpost.web.request import LARGEST_ID

# To Fever, saved means starred.
_MARKS = {
    "read": Marks(is_read=True),
    "unread": Marks(is_read=False),
    "saved": Marks(is_favorite=True),
    "unsaved": Marks(is_favorite=False),
}


async def mark(features: Features, user_id: int, given: Parameters) -> str | None:
    """Returns the flag of the list that it may have changed."""
    what, state = given.text("mark"), given.text("as")
    if what == "item" and state in _MARKS:
        await features.changes.apply(user_id, ids_in(given, "id"), Change(_MARKS[state]))
        return "saved_item_ids" if state.endswith("saved") else "unread_item_ids"
    if what not in ("feed", "group"):
        return None
    key, until = given.number("id"), given.number("before") or None
    # ReadYou also sends "unread" for feeds and groups, which means nothing. Group -1 is Fever's Sparks.
    if state == "read" and key is not None and 0 <= key <= LARGEST_ID:
        if what == "feed" and key == unfollowed.FEED_ID:
            await unfollowed.mark_read(features, user_id, until)
        else:
            selection = Selection(
                feed_id=key if what == "feed" else None,
                category_id=key if what == "group" and key not in (0, UNFILED_ID) else None,
                is_uncategorized=what == "group" and key == UNFILED_ID,
                max_id=await features.syncing.last_arrival(user_id, until),
            )
            with suppress(NotFoundError):
                await features.mark_all.mark_read(user_id, selection)
    return "unread_item_ids"
