"""Imported labels, highlights and notes. What is too long for us is cut to fit, so that no row fails."""

import unicodedata
from collections.abc import Iterator, Sequence

from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.features.highlights.storing import TEXT_CHARACTERS, NewHighlight, add_highlight
from leafpost.features.library.labelling import label_ids, put_on
from leafpost.features.sharing.pausing import pause_shares_with
from leafpost.formats.exports.model import ImportedItem
from leafpost.formats.text import one_line
from leafpost.infra.db import Connection

Linked = Sequence[tuple[int, ImportedItem]]


def store_labels(connection: Connection, user_id: int, linked: Linked, now: int) -> None:
    pairs = [(link_id, name) for link_id, item in linked for name in map(fitted_name, item.labels) if name]
    if pairs:
        ids = label_ids(connection, user_id, (name for _, name in pairs), create=True)
        labelled = put_on(connection, ((link_id, ids[name]) for link_id, name in pairs), now)
        pause_shares_with(connection, labelled)


def store_highlights(connection: Connection, user_id: int, linked: Linked, now: int) -> int:
    """Returns how many are new, notes included."""
    added = []
    for link_id, item in linked:
        for new in _highlights(item):
            row, is_new = add_highlight(connection, user_id, link_id, new, now)
            if new.note.strip() and not row.note:  # The passage was marked already, but without these words.
                note = NewHighlight("", note=new.note, created_at=new.created_at)
                _, is_new = add_highlight(connection, user_id, link_id, note, now)
            added += [link_id] if is_new else []
    pause_shares_with(connection, added)
    return len(added)


def fitted_name(typed: str) -> str:
    short = unicodedata.normalize("NFC", one_line(typed, NAME_CHARACTERS))
    return one_line("".join(each for each in short if unicodedata.category(each) != "Cc"), NAME_CHARACTERS)


def _highlights(item: ImportedItem) -> Iterator[NewHighlight]:
    """A quote or a note that is longer than one highlight holds goes on in the next."""
    for each in item.highlights:
        quotes, notes = _pieces(each.quote), _pieces(each.note)
        created_at = each.created_at or item.saved_at
        for number, quote in enumerate(quotes):
            prefix = each.prefix if number == 0 else ""
            suffix = each.suffix if number == len(quotes) - 1 else ""
            note = notes.pop(0) if notes else ""
            yield NewHighlight(quote, prefix, suffix, note, each.color, created_at=created_at)
        yield from (NewHighlight("", note=note, created_at=created_at) for note in notes)
    yield from (NewHighlight("", note=note, created_at=item.saved_at) for note in _pieces(item.note))


def _pieces(text: str) -> list[str]:
    pieces = (text[start : start + TEXT_CHARACTERS] for start in range(0, len(text), TEXT_CHARACTERS))
    return [piece for piece in pieces if piece.strip()]
