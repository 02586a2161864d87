"""The one write that a Fever request may carry."""

from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.saving.changes import Change
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.fever.parts import group_of, ids_in
from leafpost.web.dialects.parameters import Parameters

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
    # ReadYou also sends "unread" for feeds and groups, which means nothing.
    if state == "read" and key is not None:
        group = unfollowed.group_of(key) if what == "feed" else group_of(key)
        await features.syncing.mark_read(user_id, group, until)
    return "unread_item_ids"
