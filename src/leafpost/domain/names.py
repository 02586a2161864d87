"""Names that people type: of accounts, folders and feeds."""

import unicodedata

from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.limits import NAME_CHARACTERS


def clean_name(typed: str, field: str = "name", limit: int = NAME_CHARACTERS) -> str:
    # Cut first: normalising a long run of accents takes quadratic time.
    name = unicodedata.normalize("NFC", " ".join(typed.split())[: 8 * limit])
    if not 1 <= len(name) <= limit:
        raise InvalidFieldError(field, f"The {field} must have 1 to {limit} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidFieldError(field, f"The {field} must not hold control characters.")
    return name


def folded(name: str) -> str:
    """The form under which two names count as one. SQLite's own lower() knows only ASCII."""
    return unicodedata.normalize("NFKC", name).casefold()


def sort_key(name: str) -> tuple[str, str]:
    """Alphabetical order, with É beside E, whatever the database's collation."""
    return unicodedata.normalize("NFKD", name).casefold(), name
