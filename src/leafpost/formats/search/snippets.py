"""Search results' text, with the matches marked."""

from collections.abc import Iterator

from msgspec import Struct

from leafpost.formats.bodies import html_of
from leafpost.formats.html.stored import text_of
from leafpost.formats.search.matches import Match, Pattern, find_matches, patterns_of
from leafpost.formats.search.query import Query

_LENGTH = 200
_LEAD = 60
# An edge moves this far at most to fall between words.
_SNAP = 20
# Text this near to where HTML was cut may be half a word or half an entity.
_DOUBTFUL = 10
# How much HTML is read before and after a likely match: first for prose, then for dense markup.
_REACHES = ((120, 240), (600, 1200))
_PIECE = 600
_MOST_GUESSES = 4
_MOST_FALSE_HITS = 20


class Span(Struct, frozen=True):
    text: str
    is_match: bool


class _Excerpt(Struct):
    spans: list[Span]
    terms_shown: int


def marked(text: str, query: Query) -> list[Span]:
    """The whole text."""
    return _spans(text, find_matches(text, patterns_of(query)), 0, len(text))


def snippet(html: str, query: Query) -> list[Span]:
    """About 200 characters around a match, preferring one near the other terms. Empty if there is none."""
    patterns = patterns_of(query)
    best = None
    for place in _likely_places(html, patterns):
        excerpt = _excerpt_near(html, place, patterns)
        if excerpt and excerpt.terms_shown == len(patterns):
            return excerpt.spans
        if excerpt and (not best or excerpt.terms_shown > best.terms_shown):
            best = excerpt
    if not best:
        text = _one_line(html)
        matches = find_matches(text, patterns)
        best = _excerpt(text, matches, len(patterns), is_start=True, is_end=True) if matches else None
    return best.spans if best else []


def snippet_of_json(body: bytes, query: Query) -> list[Span]:
    """For a body that is a JSON string. Of a long one, only the tags around a lone word are decoded."""
    if len(query.terms) == 1 and (place := body.find(query.terms[0].words[0].encode())) >= 0:
        start, end = body.rfind(b"<", 0, max(place - _PIECE, 0)), body.find(b"<", place + _PIECE)
        piece = html_of(b'"%b"' % body[max(start, 1) : end])
        spans = snippet(piece, query)
        # Without these signs it has reached an end of the piece, which is none of the body's.
        if spans and (start < 0 or spans[0].text[0] == "…") and (end < 0 or spans[-1].text[-1] == "…"):
            return spans
    return snippet(html_of(body), query)


def _likely_places(html: str, patterns: tuple[Pattern, ...]) -> Iterator[int]:
    """Looks for the terms as they are usually spelt, which spares reading and folding the whole body."""
    guesses = [" ".join(pattern.pieces) for pattern in patterns]
    if len(guesses) > 1:
        guesses = [" ".join(guesses), *sorted(guesses, key=len, reverse=True)][:_MOST_GUESSES]
    for guess in guesses:
        for spelling in (str, str.capitalize, str.title, str.upper):
            if (place := _find_in_text(html, spelling(guess))) >= 0:
                yield place
                break


def _find_in_text(html: str, needle: str) -> int:
    place = -1
    for _ in range(_MOST_FALSE_HITS):
        place = html.find(needle, place + 1)
        if place <= 0:
            return place
        before = html[place - 1]
        if not (before.isascii() and before.isalnum()) and outside_tag(html, place) == place:
            return place
    return -1


def outside_tag(html: str, place: int) -> int:
    """`place`, or the start of the tag that it is in."""
    opening = html.rfind("<", 0, place)
    return place if opening < 0 or html.find(">", opening, place) >= 0 else opening


def _excerpt_near(html: str, place: int, patterns: tuple[Pattern, ...]) -> _Excerpt | None:
    for before, after in _REACHES:
        start = outside_tag(html, place - before) if place > before else 0
        end = outside_tag(html, place + after) if place + after < len(html) else len(html)
        text = _one_line(html[start:end])
        matches = find_matches(text, patterns)
        if not matches:
            return None
        if excerpt := _excerpt(text, matches, len(patterns), is_start=not start, is_end=end == len(html)):
            return excerpt
    return None


def _one_line(html: str) -> str:
    return text_of(html).replace("\n", " ")


def _excerpt(text: str, matches: list[Match], terms: int, *, is_start: bool, is_end: bool) -> _Excerpt | None:
    """None if `text`, which need not be all of the body, has too little around the match."""
    anchor_start, anchor_end, _ = _best_anchor(matches, terms) if terms > 1 else matches[0]
    start = max(min(anchor_start - _LEAD, len(text) - _LENGTH), 0) if is_end else max(anchor_start - _LEAD, 0)
    end = min(max(start + _LENGTH, anchor_end), start + 2 * _LENGTH, len(text))
    if not is_start and start < _DOUBTFUL:
        start = _DOUBTFUL
    if not is_start and (anchor_start < start + _SNAP or end - start < _LENGTH - 2 * _SNAP):
        return None
    if not is_end and end > len(text) - _DOUBTFUL:
        return None
    if start:
        start = text.find(" ", start - 1, start + _SNAP) + 1 or start
    if end < len(text) and (space := text.rfind(" ", max(end - _SNAP, anchor_end), end + 1)) >= 0:
        end = space
    shown = [match for match in matches if match[0] < end and match[1] > start]
    spans = _spans(text, shown, start, end)
    if start:
        spans[:1] = [Span("…", False), spans[0]] if spans[0].is_match else [Span(f"…{spans[0].text}", False)]
    if end < len(text):
        last = spans.pop()
        spans += [last, Span("…", False)] if last.is_match else [Span(f"{last.text}…", False)]
    return _Excerpt(spans, len({match[2] for match in shown}) if terms > 1 else 1)


def _best_anchor(matches: list[Match], terms: int) -> Match:
    """The first match that is followed closely by the most different terms."""
    best, most = matches[0], 0
    latest: dict[int, Match] = {}
    for match in matches:
        latest[match[2]] = match
        near = [other for other in latest.values() if match[1] - other[0] <= _LENGTH - _LEAD - _SNAP]
        if len(near) > most:
            best, most = min(near), len(near)
        if most == terms:
            break
    return best


def _spans(text: str, matches: list[Match], start: int, end: int) -> list[Span]:
    spans: list[Span] = []
    for match_start, match_end, _ in matches:
        stop = min(match_end, end)
        if match_start > start:
            spans += Span(text[start:match_start], False), Span(text[match_start:stop], True)
        elif stop > start:  # It touches or overlaps the one before, if there is one.
            spans.append(Span((spans.pop().text if spans else "") + text[start:stop], True))
        start = max(start, stop)
    if start < end:
        spans.append(Span(text[start:end], False))
    return spans
