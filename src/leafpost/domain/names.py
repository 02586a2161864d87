"""What people type: names, notes and colours."""

import re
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


def clean_text(typed: str, field: str, limit: int) -> str:
    if len(typed) > limit:
        raise InvalidFieldError(field, f"The {field} may have at most {limit:,} characters.")
    return typed.replace("\0", "")  # PostgreSQL cannot store it.


def clean_color(typed: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", typed):
        raise InvalidFieldError("color", "A colour is written like #ffeb3b.")
    return typed.lower()


def folded(name: str) -> str:
    """The form under which two names count as one. SQLite's own lower() knows only ASCII."""
    return unicodedata.normalize("NFKC", name).casefold()


def sort_key(name: str) -> tuple[str, str]:
    """Alphabetical order, with É beside E, whatever the database's collation."""
    return unicodedata.normalize("NFKD", name).casefold(), name
