"""What each character is searched as: itself, plainer letters, nothing, or a space between words."""

import re
import unicodedata

# Scripts written without spaces between words, and Korean, which joins particles to them.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul
    "\u3005-\u312f\u31a0-\u31ff"  # kana, bopomofo and repetition marks
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)

# Marks that people leave out when they type. Others, such as Indic vowel signs, are part of the word.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f\u0483-\u0489"  # accents
    "\u0591-\u05c7\ufb1e"  # Hebrew points
    "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0711\u0730-\u074a\u08ca-\u08ff"  # Arabic and Syriac
    "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # variation selectors
)
# Letters in their own right, though Unicode can take them apart.
_WHOLE = re.compile("[йЙїЇўЎ\u3041-\u3096\u309d\u309e\u30a1-\u30fe\uac00-\ud7a3]")
_ALTERED_LATIN = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH .*| BAR)?")
_PLAINER = {
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "ð": "d",
    "ŋ": "n",
    "ə": "e",
    # Arabic and Persian keyboards differ in these, and the tatweel only stretches a word.
    "\u0671": "\u0627",
    "\u0649": "\u064a",
    "\u06cc": "\u064a",
    "\u06a9": "\u0643",
    "\u0629": "\u0647",
    "\u0640": "",
    # Apostrophes that Unicode counts as letters.
    **dict.fromkeys("\u02b9\u02bb\u02bc\u02be\u02bf", " "),
}
_MOST_REMEMBERED = 30_000


class _Foldings(dict[int, str]):
    """A table for `str.translate` that fills as characters are met; building it whole takes seconds."""

    def __missing__(self, code: int) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        folded = self[code] = _folded(chr(code))
        return folded


def _folded(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or (category[0] == "M" and _OPTIONAL.match(character)):
        return ""
    if character in _PLAINER:
        return _PLAINER[character]
    if _WHOLE.match(character) and category[0] == "L":
        return character.casefold()
    parts = unicodedata.normalize("NFKD", character)
    if category[0] not in "LMN":
        # A circled letter or a Kangxi radical stands for one letter, but ™ must not join its word.
        if category == "So" and len(parts) == 1 and parts.isalpha():
            return _folded(parts)
        # Ideographs newer than this Python's Unicode.
        return character if "\U00020000" <= character <= "\U0003fffd" else " "
    if "\u2044" in parts:  # 1½ is not 11/2.
        parts = f" {parts}"
    elif parts == character:
        parts = character.casefold()
    if parts != character:
        return "".join(map(_folded, parts))
    if category == "Nd":
        return str(unicodedata.decimal(character))
    latin = _ALTERED_LATIN.fullmatch(unicodedata.name(character, ""))
    return latin[1].lower() if latin else character


FOLDINGS = _Foldings()
