"""Repairs characters and what follows an ampersand. lxml's own recovery would drop them silently."""

import re
from html import escape, unescape
from html.entities import html5

from leafpost.domain.limits import MIB
from leafpost.formats.text import without_controls
from leafpost.formats.xml.vocabulary import Vocabulary

_MOST_EXPANDED = 1 * MIB
_DECLARATION = re.compile(r"""<!ENTITY\s++([^\s<>]++)\s*+(?:"([^"<]*+)"|'([^'<]*+)')?""")
_NAMED = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)[\w.-]+;")
_WINDOWS_PUNCTUATION = re.compile(r"&#(?:12[89]|1[345]\d|x[89][0-9a-fA-F]);")
_NUMBER = re.compile(r"&#(?:[xX]([0-9a-fA-F]{1,8})|([0-9]{1,10}));")
_REFERENCE = re.compile(
    rf"""<!\[CDATA\[.*?\]\]> | <!--.*?-->
    | (?P<numbers>(?:{_NUMBER.pattern.replace("#", "[#]")})++)
    | &(?!(?:amp|lt|gt|quot|apos);) (?:(?P<name>[\w.-]++);)?""",
    re.DOTALL | re.VERBOSE,
)


def declared_entities(prolog: str, vocabulary: Vocabulary) -> dict[str, str | None]:
    """Each declared entity's text; None for one that is more than plain text, which is never expanded."""
    if "<!ENTITY" in prolog and not vocabulary.allows_entities:
        raise vocabulary.error(f"The {vocabulary.noun} has XML entity declarations, which are not allowed.")
    values = {found[1]: found[2] or found[3] for found in _DECLARATION.finditer(prolog)}
    return {
        name: None if value is None or _NAMED.search(value) else unescape(value)
        for name, value in values.items()
    }


def with_windows_punctuation(body: str) -> str:
    """`&#146;` is a control character in XML, but its writer meant the ’ that browsers show."""
    return _WINDOWS_PUNCTUATION.sub(lambda found: unescape(found[0]), body)


def repair_references(body: str, entities: dict[str, str | None], vocabulary: Vocabulary) -> str:
    """Remove forbidden characters, resolve HTML's entities and plain declared ones, and escape a bare &."""
    expanded = 0

    def repaired(found: re.Match[str]) -> str:
        nonlocal expanded
        if found["numbers"]:
            return _characters(found["numbers"])
        if found[0].startswith("<"):
            return found[0]
        name = found["name"]
        if name not in entities:
            return escape(html5.get(f"{name};", found[0]))
        value = entities[name]
        expanded += len(value or "")
        if value is None or expanded > _MOST_EXPANDED:
            raise vocabulary.error(
                f"The {vocabulary.noun} relies on XML entity declarations that are not safe to expand."
            )
        return escape(value)

    body = _without_unclosed(without_controls(body), "<![CDATA[", "]]>")
    return _REFERENCE.sub(repaired, _without_unclosed(body, "<!--", "-->"))


def _without_unclosed(body: str, opening: str, closing: str) -> str:
    closed, last, rest = body.rpartition(closing)
    return closed + last + rest.replace(opening, " ")


def _characters(references: str) -> str:
    """A run is read as a whole, because emoji are often written as two UTF-16 halves."""
    codes = (
        int(hexadecimal, 16) if hexadecimal else int(n) for hexadecimal, n in _NUMBER.findall(references)
    )
    halves = "".join(chr(code) for code in codes if code <= 0x10FFFF)
    return escape(without_controls(halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")))
