"""Text as the index holds it. Every article passes through here, so no step loops over words in Python."""

import re
import unicodedata
from operator import add

from leafpost.formats.search.letters import FOLDINGS, UNSPACED

LONGEST_WORD = 64
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")

_ASCII = bytes(range(128))
_FOLDED_ASCII = "".join(FOLDINGS[code] for code in _ASCII).encode() + bytes(range(128, 256))
_SPACES = re.compile("  +")
_WORDS_AS_X = b"x" * 32 + b" " + b"x" * 223
_LONG_WORD = b"x" * (LONGEST_WORD + 1)
_TAIL_OF_LONG_WORD = re.compile(f"( [^ ]{{{LONGEST_WORD}}})[^ ]+")
# Letters that are searched whole, arriving in parts: й, ї and ў; voiced kana; Hangul syllables.
_LATER_PART = re.compile("[\u0306\u0308\u3099\u309a\uff9e\uff9f\u1161-\u1175\u11a8-\u11c2]")
_IN_PARTS = re.compile(
    "[иИуУ]\u0306|[іІ]\u0308|[\u3041-\u30fd\uff66-\uff9d][\u3099\u309a\uff9e\uff9f]"
    "|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
)
_FOLDS_TO_NOTHING = "\u200b"
# One `replace` costs about as much as a fortieth of a `translate`.
_MOST_REPLACEMENTS = 40


def index_words(text: str) -> str:
    """Folded tokens joined by single spaces. Unspaced scripts give each pair and the last character."""
    return single_spaced(spaced_words(text))


def single_spaced(words: str) -> str:
    return _SPACES.sub(" ", words)


def spaced_words(text: str) -> str:
    """The same, with any number of spaces between."""
    folded = loose_words(text)
    if _LONG_WORD in folded.translate(_WORDS_AS_X):
        return _TAIL_OF_LONG_WORD.sub(r"\1", f" {folded.decode()}").strip(" ")
    return folded.strip(b" ").decode()


def loose_words(text: str) -> bytes:
    """The same tokens in UTF-8, of any length and with any number of spaces between."""
    folded, others = _fold(text)
    if others and UNSPACED_RUN.search(others.translate(FOLDINGS)):
        return UNSPACED_RUN.sub(_pairs, folded.decode()).encode()
    return folded


def fold(text: str) -> str:
    """Each character as it is searched, with a space for every one that is no part of a word."""
    return _fold(text)[0].decode()


def folded_lengths(text: str) -> list[int] | None:
    """How many characters of `fold(text)` each one of `text` gives, or None if each gives one."""
    others = _beyond_ascii(text.encode(errors="surrogatepass"))
    if _LATER_PART.search(others):
        text = _IN_PARTS.sub(_composed, text)
    elif all(len(FOLDINGS[ord(character)]) == 1 for character in set(others)):
        return None
    return list(map(len, map(FOLDINGS.__getitem__, map(ord, text))))


def _fold(text: str) -> tuple[bytes, str]:
    """The folded text in UTF-8, and the distinct characters beyond ASCII that the text had."""
    folded = text.encode(errors="surrogatepass").translate(_FOLDED_ASCII)
    if text.isascii():
        return folded, ""
    others = "".join(set(_beyond_ascii(folded)))
    if _LATER_PART.search(others):
        return _IN_PARTS.sub(_composed, text).translate(FOLDINGS).encode(), others
    changing = [character for character in others if FOLDINGS[ord(character)] != character]
    if len(changing) > _MOST_REPLACEMENTS:
        return text.translate(FOLDINGS).encode(), others
    for character in changing:
        folded = folded.replace(character.encode(errors="surrogatepass"), FOLDINGS[ord(character)].encode())
    return folded, others


def _beyond_ascii(utf8: bytes) -> str:
    return utf8.translate(None, _ASCII).decode(errors="surrogatepass")


def _composed(parts: re.Match[str]) -> str:
    """Padded to the same length, so that places in the text stay where they were."""
    return unicodedata.normalize("NFKC", parts[0]).ljust(len(parts[0]), _FOLDS_TO_NOTHING)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(map(add, run, run[1:]))} {run[-1]} "
