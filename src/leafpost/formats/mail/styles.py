"""The little of a message's CSS that tells what is shown, and how prominently."""

import re

from lxml.html import HtmlElement

Style = dict[str, str]

_NO_RULE = re.compile(
    r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)\s*+(?:url\([^()]*+\))?[^;{}]*+;?", re.DOTALL
)
_UP_TO_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*+[.#][\w-]++")
_DECLARATION = re.compile(
    r"""(?:\A|;) \s*+ (display|visibility|opacity|overflow|(?:max-)?(?:width|height)
    |font-(?:size|weight|style)|white-space|text-decoration) \s*+ : ([^;!]{0,60}+)""",
    re.VERBOSE,
)
_LENGTH = re.compile(r"\s*+([0-9]{1,5}(?:\.[0-9]{1,20})?)(px|pt)?\s*+")


class Styles:
    """Rules under `@media` are left out, so that of a message's two layouts only one shows."""

    def __init__(self, root: HtmlElement) -> None:
        self._rules: dict[str, Style] = {}
        for sheet in root.iter("style"):
            if sheet.get("media", "all").strip() in ("all", "screen"):
                self._add(sheet.text or "")

    def of(self, element: HtmlElement) -> Style:
        style: Style = {}
        if self._rules:
            names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
            for name in names:
                style |= self._rules.get(name, {}) | self._rules.get(f"{element.tag!s}{name}", {})
        return style | _declarations(element.get("style", ""))

    def _add(self, sheet: str) -> None:
        depth, selectors = 0, ""
        for piece in _UP_TO_BRACE.finditer(_NO_RULE.sub("", sheet)):
            if piece[2] == "{":
                depth, selectors = depth + 1, "" if depth else piece[1]
                continue
            declared = _declarations(piece[1])
            for selector in map(str.strip, selectors.split(",")):
                if declared and _SIMPLE_SELECTOR.fullmatch(selector):
                    self._rules.setdefault(selector, {}).update(declared)
            depth, selectors = max(depth - 1, 0), ""


def length(value: str | None) -> float | None:
    """In pixels; None if it is relative, or no length."""
    found = _LENGTH.fullmatch(value) if value else None
    return float(found[1]) * (4 / 3 if found[2] == "pt" else 1) if found else None


def is_hidden(element: HtmlElement, style: Style) -> bool:
    if style.get("display") == "none" or style.get("visibility") == "hidden" or "hidden" in element.attrib:
        return True
    if length(style.get("opacity")) == 0:
        return True
    if style.get("overflow") == "hidden" and element.tag not in ("table", "tr", "td", "th"):
        return any(length(style.get(side)) in (0, 1) for side in ("max-height", "max-width", "height"))
    # Containers get a size of 0 to close the gaps between columns, and their children set their own.
    return length(style.get("font-size")) in (0, 1) and len(element) == 0 and bool(element.text)


def _declarations(text: str) -> Style:
    return {name: value.strip() for name, value in _DECLARATION.findall(text.lower())} if text else {}
