"""A text-only message as HTML."""

import re
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

_DEEPEST_QUOTE = 8
# A line this long was ended by the mailer, not by the writer.
_WRAPPED = range(58, 81)
_SIGNATURE = "-- "
_QUOTE_MARKS = re.compile(r"(?:> ?)*+")
_NEW_THOUGHT = re.compile(r"\s*+(?:[-*•+] |\d{1,3}[.)] |\[\d{1,3}\]|[-=_*]{3}|[A-Z][\w-]{0,20}: )")
_RULE = re.compile(r"\s*+[-=_*~]{3,}+\s*+")
_COLUMNS = re.compile(r"[^\s.!?*•-](?:\t| {3})\s*+\S|\|.*\||\+--")
_ADDRESS = re.compile(
    r"""<(?P<enclosed>https?://[^\s<>"]++(?:\n[^\s<>"]++)*+)>
    | (?<![\w@./-])(?:https?://|www\.(?=\w)|mailto:(?=\w))[^\s<>"“”«»、。，（）「」]++""",
    re.IGNORECASE | re.VERBOSE,
)
_PUNCTUATION = ".,;:!?'*…"
_OPENERS = {")": "(", "]": "[", "}": "{"}


class _Line(NamedTuple):
    depth: int
    text: str


def plain_to_html(text: str, *, is_flowed: bool, deletes_space: bool) -> str:
    typed = text.split("\n")
    lines = _flowed(typed, deletes_space) if is_flowed else [_quoted(line) for line in typed]
    html, open_quotes = [], 0
    for (depth, is_blank), group in groupby(lines, lambda line: (line.depth, not line.text.strip())):
        if not is_blank:
            depth = min(depth, _DEEPEST_QUOTE)
            html += ["<blockquote>" * (depth - open_quotes), "</blockquote>" * (open_quotes - depth)]
            html.append(_paragraph([line.text.rstrip() for line in group], is_flowed))
            open_quotes = depth
    return "".join(html) + "</blockquote>" * open_quotes


def _quoted(line: str) -> _Line:
    text = _QUOTE_MARKS.sub("", line, count=1)
    return _Line(line.count(">", 0, len(line) - len(text)), text)


def _flowed(typed: list[str], deletes_space: bool) -> list[_Line]:
    """RFC 3676: a line that ends in a space goes on in the next."""
    joined: list[tuple[int, list[str]]] = []
    goes_on = False
    for line in typed:
        unquoted = line.lstrip(">")
        depth, text = len(line) - len(unquoted), unquoted.removeprefix(" ")
        if not (goes_on and text and text != _SIGNATURE and depth == joined[-1][0]):
            joined.append((depth, []))
        goes_on = text.endswith(" ") and text != _SIGNATURE
        joined[-1][1].append(text[:-1] if goes_on and deletes_space else text)
    return [_Line(depth, "".join(pieces)) for depth, pieces in joined]


def _paragraph(lines: list[str], is_flowed: bool) -> str:
    if len(lines) == 1 and _RULE.fullmatch(lines[0]):
        return "<hr>"
    if len(lines) == 2 and _RULE.fullmatch(lines[1]) and abs(len(lines[0]) - len(lines[1])) <= 2:
        return f"<h2>{_linked(lines[0])}</h2>"
    if sum(bool(_COLUMNS.search(line)) for line in lines) > max(1, len(lines) / 2):
        return "<pre>" + _linked("\n".join(lines)) + "</pre>"
    pieces = [lines[0].strip()]
    for before, line in pairwise(lines):
        is_wrapped = not is_flowed and len(before) in _WRAPPED and " " in before.strip()
        is_enclosed_address = before.rfind("<http") > before.rfind(">")
        goes_on = is_wrapped and not is_enclosed_address and not _NEW_THOUGHT.match(line)
        # A rule as wide as a terminal would take two lines on a phone.
        pieces += [" " if goes_on else "\n", line.strip()[:20] if _RULE.fullmatch(line) else line.strip()]
    return "<p>" + _linked("".join(pieces)).replace("\n", "<br>") + "</p>"


def _linked(text: str) -> str:
    html, end = [], 0
    for found in _ADDRESS.finditer(text):
        address = found["enclosed"].replace("\n", "") if found["enclosed"] else _trimmed(found[0])
        target = f"https://{address}" if address[:4].lower() == "www." else address
        html += [escape(text[end : found.start()]), f'<a href="{escape(target)}">{escape(address)}</a>']
        end = found.end() if found["enclosed"] else found.start() + len(address)
    return "".join(html) + escape(text[end:])


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    surplus = {closer: address.count(closer) - address.count(opener) for closer, opener in _OPENERS.items()}
    end = len(address)
    while (last := address[end - 1]) in _PUNCTUATION or surplus.get(last, 0) > 0:
        surplus[last] = surplus.get(last, 0) - 1
        end -= 1
    return address[:end]
