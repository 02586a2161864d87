"""Which stored article, if any, each item of a document is."""

from collections.abc import Callable, Hashable, Iterable, Mapping

from leafpost.formats.articles import Keys


def match_items(items: Mapping[int, Keys], own_links: set[int], stored: Mapping[int, Keys]) -> dict[int, int]:
    """The article id for each item that has one. A stored article matches at most one item.

    `items` and `own_links` (the items whose link no other item has) go by any number of the caller's.
    """
    matches: dict[int, int] = {}
    unclaimed = dict(sorted(stored.items()))

    def match_by(key: Callable[[Keys], Hashable], among: Iterable[int]) -> None:
        candidates: dict[Hashable, list[int]] = {}
        for article_id, keys in unclaimed.items():
            candidates.setdefault(key(keys), []).append(article_id)
        for number in among:
            if number not in matches and (found := candidates.get(key(items[number]))):
                matches[number] = found.pop()  # The latest to arrive.
                del unclaimed[matches[number]]

    match_by(lambda keys: keys.guid, [number for number, keys in items.items() if keys.guid is not None])
    # The same link and title, unless both date and text differ. The closest likeness goes first.
    match_by(lambda keys: (keys.link, keys.title, keys.published_at, keys.text), items)
    match_by(lambda keys: (keys.link, keys.title, keys.text), items)
    # Items with no link, title or date have nothing in common but what they lack.
    marked = [number for number, keys in items.items() if keys.link or keys.title or keys.published_at]
    match_by(lambda keys: (keys.link, keys.title, keys.published_at), marked)
    match_by(lambda keys: keys.link, [number for number in own_links if items[number].guid is None])
    return matches
