"""The complaint about a key that is not a setting."""

import difflib
from collections.abc import Iterable

from leafpost.domain.errors import SetupError


def unknown_key(place: str, name: str, known: Iterable[str]) -> SetupError:
    likely = difflib.get_close_matches(name, known, n=1)
    return SetupError(f"{place} is not a setting." + (f" Did you mean {likely[0]}?" if likely else ""))
