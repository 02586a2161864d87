"""Conditions as patterns, each to be sought in one reading of an article."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from leafpost.domain.errors import InvalidError, InvalidFieldError
from leafpost.domain.limits import CONDITION_CHARACTERS, RULE_CONDITIONS, USER_PATTERN_STEPS
from leafpost.formats.rules.model import Condition
from leafpost.formats.rules.patterns import literally, steps_of
from leafpost.formats.search.query import term_of
from leafpost.formats.search.words import LONGEST_WORD

_LONGEST_MINUTES = 10_000
_COMMAS = re.compile("[,，、،\n]")
_QUOTES = '"“”„«» '
# Folding keeps only letters and digits, which would make "C" of "C++" and "C#".
_ENDS_IN_SIGN = re.compile(r"\w[+#]+$")


class Reading(NamedTuple):
    field: str
    is_folded: bool
    """As it is searched: plain words, with spaces on either side of each."""


def patterns_of(condition: Condition) -> list[tuple[Reading, str]]:
    """A condition on words or a pattern holds if any one of these is found."""
    fields = ("title", "text") if condition.field == "title_or_text" else (condition.field,)
    value = str(condition.value)
    if condition.operator == "matches":
        return [(Reading(field, False), value) for field in fields]
    alternatives: dict[bool, list[str]] = {}
    for typed in _COMMAS.split(value):
        if phrase := typed.strip().strip(_QUOTES):
            is_folded, pattern = (False, literally(phrase)) if condition.field == "url" else _words(phrase)
            alternatives.setdefault(is_folded, []).append(pattern)
    return [
        (Reading(field, is_folded), "|".join(patterns))
        for field in fields
        for is_folded, patterns in alternatives.items()
    ]


def check_conditions(conditions: Sequence[Condition]) -> int:
    """Returns the steps that they take together."""
    if len(conditions) > RULE_CONDITIONS:
        raise InvalidFieldError("conditions", f"A rule may have at most {RULE_CONDITIONS} conditions.")
    steps = 0
    for number, condition in enumerate(conditions):
        try:
            steps += _checked(condition)
        except InvalidError as error:
            raise type(error)(error.message, fields={f"conditions[{number}].value": error.message}) from error
        if steps > USER_PATTERN_STEPS:
            raise InvalidFieldError(
                "conditions", "Together, these conditions are too complex to match quickly."
            )
    return steps


def _checked(condition: Condition) -> int:
    value = condition.value
    if (condition.field == "length") != (condition.operator == "longer_than"):
        raise InvalidError("Length takes longer_than, and the other fields take contains or matches.")
    if condition.field == "length":
        if isinstance(value, str) or not 0 <= value <= _LONGEST_MINUTES:
            raise InvalidError(f"A length is a number of minutes, from 0 to {_LONGEST_MINUTES:,}.")
        return 0
    if not isinstance(value, str) or len(value) > CONDITION_CHARACTERS:
        raise InvalidError(f"Give text of at most {CONDITION_CHARACTERS:,} characters.")
    patterns = patterns_of(condition)
    if not value.strip() or not patterns:
        raise InvalidError("Give something to look for.")
    return sum(steps_of(pattern) for _, pattern in patterns)


def _words(phrase: str) -> tuple[bool, str]:
    term = term_of(phrase, is_exact=True)
    if term is None or _ENDS_IN_SIGN.search(phrase):
        starts_word = phrase[0].isascii() and phrase[0].isalnum()
        return False, r"\b" * starts_word + literally(phrase)
    # A folded word holds only letters, marks and digits, and is in lower case already.
    may_go_on = term.is_prefix or phrase.endswith("*") or len(term.words[-1]) == LONGEST_WORD
    return True, f"(?-i: {' +'.join(term.words)}{'' if may_go_on else ' '})"
