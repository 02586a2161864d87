"""RE2, whose time grows only in step with the text, and where in a pattern its complaints lie."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import MIB, PATTERN_STEPS

_SET_MEMORY = 16 * MIB
_TOO_LARGE = "pattern too large - compile failed"
_UNCLOSED, _UNOPENED = "missing )", "unexpected )"
_IN_WORDS = {
    _UNCLOSED: "this ( is never closed",
    _UNOPENED: "this ) closes nothing",
    "missing ]": "this [ is never closed",
    "trailing \\": "nothing follows this \\",
    "no argument for repetition operator": "{} has nothing to repeat",
    "bad repetition operator": "{} repeats a repetition",
    "invalid repetition size": "{} is out of order, or makes more than 1,000 repetitions",
    "invalid character class range": "{} is not a range or class of characters",
    "invalid perl operator": "{} is not supported, as RE2 has no look-ahead or look-behind",
    "invalid escape sequence": "{} is not a known escape, and RE2 has no back-references",
}


class PatternError(InvalidError):
    code = "PATTERN_INVALID"


def steps_of(pattern: str) -> int:
    """The size of its program, which bounds the work for each character. Raises if it is wrong."""
    outcome = _compiled(pattern)
    if isinstance(outcome, int) and outcome <= PATTERN_STEPS:
        return outcome
    if isinstance(outcome, int) or outcome == _TOO_LARGE:
        raise PatternError("This is too complex to match quickly. Shorten it, or repeat less.")
    kind, _, piece = outcome.partition(": ")
    cause = _IN_WORDS[kind].format(piece) if kind in _IN_WORDS else outcome
    raise PatternError(f"The pattern is wrong at character {_place(pattern, kind, piece) + 1}: {cause}.")


def search_for_all(patterns: Iterable[str]) -> Callable[[bytes], list[int] | None]:
    """A function that tells, in one pass over a text in UTF-8, which of the patterns it holds."""
    import re2

    together = re2.Set.SearchSet(_options(_SET_MEMORY))
    for pattern in patterns:
        together.Add(f"(?m){pattern}")
    together.Compile()
    return together.Match  # type: ignore[no-any-return]


def literally(text: str) -> str:
    import re2

    return str(re2.escape(text))


def _options(memory: int) -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    options.never_capture = True
    options.max_mem = memory
    return options


def _compiled(pattern: str) -> int | str:
    """Its size, or else RE2's complaint."""
    import re2

    try:
        return int(re2.compile(pattern, _options(MIB)).programsize)
    except re2.error as error:
        return str(error.args[0].decode(errors="replace"))


def _place(pattern: str, kind: str, piece: str) -> int:
    """RE2 quotes the piece at fault but not its place, so it is asked about beginnings of the pattern."""
    if kind == _UNCLOSED:
        openings = (at for at in reversed(range(len(pattern))) if pattern[at] == "(")
        return next((at for at in openings if _parses(pattern[:at])), 0)
    if kind in ("missing ]", "trailing \\"):
        return len(pattern) - max(len(piece), 1)
    complaint = kind if kind == _UNOPENED else f"{kind}: {piece}"
    end = bisect_left(
        range(len(pattern)), True, key=lambda size: str(_compiled(pattern[:size])).startswith(complaint)
    )
    return end - 1 if kind == _UNOPENED else max(pattern.rfind(piece, 0, end), 0)


def _parses(pattern: str) -> bool:
    outcome = _compiled(pattern)
    return isinstance(outcome, int) or outcome == _TOO_LARGE
