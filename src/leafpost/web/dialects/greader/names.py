"""How the API spells its addresses, items and streams."""

import re

from leafpost.domain.errors import MalformedError

# Miniflux's layout, and FreshRSS's.
MOUNTS = ("", "/api/greader.php")

STATE = "user/-/state/com.google/"
READING_LIST, READ, STARRED = STATE + "reading-list", STATE + "read", STATE + "starred"
LABEL = "user/-/label/"

_ITEM = "tag:google.com,2005:reader/item/"
_HEX = re.compile(r"[0-9a-fA-F]+")
_DECIMAL = re.compile(r"-?[0-9]{1,100}")
_OF_ANY_USER = re.compile(r"^/?user/[^/]*/")


def paths(route: str) -> list[str]:
    return [f"{mount}/reader/api/0/{route}" for mount in MOUNTS]


def long_id(item_id: int) -> str:
    return f"{_ITEM}{item_id:016x}"


def item_ids(spellings: list[str]) -> list[int]:
    """Those that cannot be ours are dropped like any other unknown id."""
    ids = []
    for spelling in spellings:
        bare = spelling.removeprefix(_ITEM)
        # Reeder sends the long form's digits alone.
        is_hex = len(bare) == 16 or len(bare) != len(spelling)
        if not (_HEX if is_hex else _DECIMAL).fullmatch(bare):
            raise MalformedError("An item id is neither decimal nor in the long form.")
        ids.append(int(bare, 16 if is_hex else 10))
    return [key for key in ids if 0 < key < 2**63]


def canonical(stream: str) -> str:
    return _OF_ANY_USER.sub("user/-/", stream)


def label_name(stream: str) -> str | None:
    stream = canonical(stream)
    return stream.removeprefix(LABEL) if stream.startswith(LABEL) else None
