from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.articles import Keys
from leafpost.formats.feeds.identity import match_items
from tests.formats.tables import cases


def keys(guid=None, link=0, title=0, text=0, date=None):
    return Keys(guid, link, title, text, date, link or title)


@cases(
    ("stored", "items", "matches"),
    {
        "guid-alone": ([keys(1, 1, 1, 1, 1)], [keys(1, 2, 2, 2, 2)], {0: 0}),
        "guid-before-likeness": ([keys(1, 1, 1), keys(2, 2, 2)], [keys(2, 1, 1), keys(3, 2, 2)], {0: 1}),
        "link-title-and-date": ([keys(1, 1, 1, 1, 1)], [keys(2, 1, 1, 2, 1)], {0: 0}),
        "link-title-and-text": ([keys(1, 1, 1, 1, 1)], [keys(2, 1, 1, 1, 2)], {0: 0}),
        "date-and-text-differ": ([keys(1, 1, 1, 1, 1)], [keys(2, 1, 1, 2, 2)], {}),
        "title-alone-and-undated": ([keys(title=1, text=1)], [keys(title=1, text=2)], {0: 0}),
        "nothing-in-common": ([keys(text=1)], [keys(text=2)], {}),
        "text-alone": ([keys(text=1)], [keys(text=1)], {0: 0}),
        "own-link-without-guid": ([keys(link=1, title=1)], [keys(link=1, title=2)], {0: 0}),
        "own-link-with-another-guid": ([keys(1, 1, 1)], [keys(2, 1, 2)], {}),
        "shared-link": ([keys(link=1, title=1)], [keys(link=1, title=2), keys(link=1, title=3)], {}),
        "closest-first": (
            [keys(link=1, title=1, text=1, date=1)],
            [keys(link=1, title=1, text=1, date=2), keys(link=1, title=1, text=1, date=1)],
            {1: 0},
        ),
    },
)
def test_match_items(stored, items, matches):
    links = [item.link for item in items]
    own_links = {number for number, link in enumerate(links) if link and links.count(link) == 1}

    assert match_items(dict(enumerate(items)), own_links, dict(enumerate(stored))) == matches


few = st.integers(0, 2)
documents = st.lists(st.builds(keys, st.none(), few, few, few, st.none() | few), max_size=8, unique=True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(documents, documents)
def test_a_stored_article_matches_once_and_prefers_its_very_self(stored, items):
    matches = match_items(dict(enumerate(items)), set(), dict(enumerate(stored)))

    assert len(set(matches.values())) == len(matches)
    assert all(stored[matches[number]] == item for number, item in enumerate(items) if item in stored)
