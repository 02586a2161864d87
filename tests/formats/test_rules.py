import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import USER_PATTERN_STEPS
from leafpost.formats.html.stored import text_of
from leafpost.formats.rules.conditions import check_conditions
from leafpost.formats.rules.matching import Matcher, Sieve
from leafpost.formats.rules.model import Condition


def article(title="", text="", author=None, url=None, tags=(), length=0):
    stored = SimpleNamespace(
        title=title, author=author, url=url, tags=json.dumps(tags), reading_minutes=length
    )
    return stored, text_of(text)


def meets(conditions, match="all", **fields):
    check_conditions(conditions)
    return Sieve(Matcher([(match, conditions)]), [0]).met_by(*article(**fields)) == [0]


CONDITIONS = {
    "case-and-accents": ("title", "contains", "cafe CRÈME", "Un Café crème", True),
    "decomposed-accents": ("title", "contains", "café", "Cafe\u0301 society", True),
    "whole-words": ("title", "contains", "ad", "A bad adventure", False),
    "beside-punctuation": ("title", "contains", "ad", "[Ad]: buy", True),
    "alternatives": ("title", "contains", "deal, black friday,", "Black-Friday is here", True),
    "phrase-in-order": ("title", "contains", "black friday", "Friday in black", False),
    "typed-quotes": ("title", "contains", "“black fri*”", "Black Friday", True),
    "star": ("title", "contains", "crypto*", "Cryptography", True),
    "star-only-at-the-start": ("title", "contains", "crypto*", "Anticrypto", False),
    "signs-in-a-name": ("title", "contains", "C++, C#", "Modern c++ tips", True),
    "signs-are-not-dropped": ("title", "contains", "C++, C#", "Vitamin C", False),
    "emoji": ("title", "contains", "🔥", "Hot🔥", True),
    "words-are-no-pattern": ("title", "contains", "a.c", "abc", False),
    "chinese": ("title", "contains", "广告，推广", "这是推广文章", True),
    "one-ideograph": ("title", "contains", "猫", "我的猫很好", True),
    "cyrillic": ("author", "contains", "ПЁТР", "Пётр Ильич", True),
    "no-author": ("author", "contains", "ann", None, False),
    "across-markup": ("text", "contains", "paid post", "<p>A <b>paid</b> post</p>", True),
    "markup-is-not-text": ("text", "contains", "href", '<a href="/x">Link</a>', False),
    "entities": ("text", "matches", "R&D", "<p>R&amp;D</p>", True),
    "start-of-a-paragraph": ("text", "matches", "^sponsor", "<p>Hi</p><p>Sponsor: X</p>", True),
    "one-of-the-tags": ("tags", "contains", "world cup", ["News", "World Cup"], True),
    "not-across-tags": ("tags", "contains", "world cup", ["World", "Cup"], False),
    "a-whole-tag": ("tags", "matches", "^art$", ["Art history", "Art"], True),
    "piece-of-an-address": ("url", "contains", "/Live/", "https://a.example/live/1", True),
    "slashes-count": ("url", "contains", "/live/", "https://a.example/we-live-here", False),
    "address-as-shown": ("url", "contains", "/été", "https://a.example/%C3%A9t%C3%A9", True),
    "pattern-ignores-case": ("title", "matches", r"^\d+ ÉTÉS", "10 étés", True),
    "pattern-minds-case": ("title", "matches", "(?-i)US", "About us", False),
    "pattern-that-hangs-others": ("title", "matches", "(a+)+$", "a" * 5_000 + "!", False),
    "longer": ("length", "longer_than", 10, 10.2, True),
    "as-long": ("length", "longer_than", 10, 10, False),
}


@pytest.mark.parametrize(("field", "operator", "value", "has", "holds"), CONDITIONS.values(), ids=CONDITIONS)
def test_a_condition_and_its_negation(field, operator, value, has, holds):
    assert meets([Condition(field, operator, value)], **{field: has}) is holds
    assert meets([Condition(field, operator, value, is_negated=True)], **{field: has}) is not holds


def test_rules_that_share_a_pass_are_decided_apart():
    moss, fern = Condition("title", "contains", "moss"), Condition("title_or_text", "contains", "fern, C#")
    no_moss = Condition("title", "contains", "moss", is_negated=True)
    matcher = Matcher([("all", [moss, fern]), ("any", [moss, fern]), ("all", [no_moss, fern]), ("any", [])])
    sieve = Sieve(matcher, range(4))

    met = [sieve.met_by(*article(*texts)) for texts in (["Moss", "Fern"], ["Moss"], ["Fern"], ["Oak"])]

    assert met == [[0, 1, 3], [1, 3], [1, 2, 3], [3]]
    assert (sieve.needs_text, Sieve(matcher, [3]).needs_text) == (True, False)


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("a(b)(c(d)", "5: this ( is never closed"),
        (r"[(]\((a", "6: this ( is never closed"),
        ("(a)é)c)", "5: this ) closes nothing"),
        ("[a][b", "4: this [ is never closed"),
        ("a*|*b", "4: * has nothing to repeat"),
        ("[**]x**", "6: ** repeats a repetition"),
        ("ab\\", "3: nothing follows this \\"),
        ("a(?=b)", "2: (?= is not supported, as RE2 has no look-ahead or look-behind"),
        (r"(a)\\1\1", r"7: \1 is not a known escape, and RE2 has no back-references"),
        ("z-a[z-a]", "5: z-a is not a range or class of characters"),
        ("a{1001}", "2: {1001} is out of order, or makes more than 1,000 repetitions"),
    ],
)
def test_a_wrong_pattern_is_refused_with_its_position(pattern, complaint):
    with pytest.raises(InvalidError) as refusal:
        check_conditions([Condition("title", "contains", "a"), Condition("text", "matches", pattern)])

    assert refusal.value.fields == {"conditions[1].value": f"The pattern is wrong at character {complaint}."}


@pytest.mark.parametrize("pattern", [r"\pL{4}x{%d}", "a.{500}b{%d}", "word" * 400 + "{%d}"], ids=len)
def test_all_that_a_user_may_have_can_be_matched_together(pattern):
    count = USER_PATTERN_STEPS // check_conditions([Condition("title", "matches", pattern % 1)])
    rules = [("all", [Condition("title", "matches", pattern % number)]) for number in range(1, count + 1)]
    matcher = Matcher([*rules, ("all", [Condition("title", "matches", "end$")])])

    assert Sieve(matcher, range(count + 1)).met_by(*article("ab " * 100 + "end"))[-1] == count


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["contains", "matches"]), st.text('ab1 ,é猫*+#?()[]{}|\\^$.:<=-QEPpi"\0', max_size=12))
def test_whatever_is_accepted_can_be_matched(operator, value):
    conditions = [Condition("title", operator, value)]
    try:
        holds = meets(conditions, title=value)
    except InvalidError as error:
        assert list(error.fields) == ["conditions[0].value"]  # noqa: PT017
    else:
        assert holds or operator == "matches"
