import html
import re
import unicodedata

import apsw
import msgspec
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from leafpost.domain.errors import InvalidFieldError
from leafpost.formats.search.letters import FOLDINGS
from leafpost.formats.search.query import parse_query
from leafpost.formats.search.relevance import score
from leafpost.formats.search.snippets import marked, snippet, snippet_of_json
from leafpost.formats.search.words import fold, folded_lengths, index_words

quick = settings(derandomize=True, max_examples=300, deadline=None)

LATIN = "abAéß1łﬁ"
UNSPACED = "图书馆がカ한국กี"
MIXED = LATIN + UNSPACED + "   -’\u00ad\u0301\u0306иか\u3099\u1112\u1161ｶﾞ½"
FILLER = "Some plain words fill this line. " * 12


def shown(spans):
    return "".join(f"[{span.text}]" if span.is_match else span.text for span in spans)


def query_or_skip(q):
    assume(index_words(q))
    return parse_query(q)


def fts5_finds(text, query):
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(words, tokenize=ascii)")
    db.execute("INSERT INTO t VALUES (?)", [index_words(text)])
    match = " ".join(f'"{" ".join(term.words)}"{"*" * term.is_prefix}' for term in query.terms)
    return db.execute("SELECT count(*) FROM t WHERE t MATCH ?", [match]).get == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(" Hello,\tWORLD_2!\n", "hello world 2", id="ascii"),
        pytest.param("it’s — “fine” 🙂", "it s fine", id="typographic"),
        pytest.param("Café Cafe\u0301 Việt", "cafe cafe viet", id="accents"),
        pytest.param(
            "Straße STRAẞE Łódź Søren Đà Æon œuf", "strasse strasse lodz soren da aeon oeuf", id="letters"
        ),
        pytest.param("İstanbul ISPARTA ılık", "istanbul isparta ilik", id="turkish"),
        pytest.param(
            "ﬁne Ｆｕｌｌ１ 𝐁𝐨𝐥𝐝 CO₂ Leaf™ 1½", "fine full1 bold co2 leaf 1 1 2", id="compatibility"
        ),
        pytest.param("ΟΔΌΣ οδός", "οδοσ οδοσ", id="greek"),
        pytest.param("Ёлка МОЙ мои\u0306 мои за́мок", "елка мой мой мои замок", id="cyrillic"),
        pytest.param("м’ясо мʼясо", "м ясо м ясо", id="apostrophe-letter"),
        pytest.param("שָׁלוֹם בֵּית־סֵפֶר", "שלום בית ספר", id="hebrew"),
        pytest.param("أَحْمَـد ٢٠", "احمد 20", id="arabic"),
        pytest.param("हिन्दी भाषा। தமிழ்", "हिन्दी भाषा தமிழ்", id="indic-vowel-signs"),
        pytest.param("\ufeffhy\u00adphen\u200ba\u200dted", "hyphenated", id="invisible"),
        pytest.param("图书馆。书", "图书 书馆 馆 书", id="chinese"),
        pytest.param("新iPhone手机", "新 iphone 手机 机", id="mixed"),
        pytest.param("がか か\u3099 ｶﾞｽ", "がか か が ガス ス", id="dakuten"),
        pytest.param("コーヒー・人々", "コー ーヒ ヒー ー 人々 々", id="kana-marks"),
        pytest.param(unicodedata.normalize("NFD", "한국어"), "한국 국어 어", id="hangul-in-parts"),
        pytest.param("ดีมาก", "ดี ีม มา าก ก", id="thai"),
        pytest.param(f"{'a' * 99} {'я' * 65} b", f"{'a' * 64} {'я' * 64} b", id="long"),
        pytest.param("a\x00b\ud800c", "a b c", id="not-text"),
        pytest.param("… !", "", id="no-words"),
    ],
)
def test_index_words(text, words):
    assert index_words(text) == words


def test_every_character_folds_to_a_stable_and_safe_form():
    text = " ".join(map(chr, [*range(0x3400), *range(0xA000, 0xAC10), *range(0xD7B0, 0x20010)]))

    folded = fold(text)

    assert fold(folded) == folded
    assert not re.search(r"[^a-z0-9 \x80-\U0010ffff]|[^\S ]", folded)


@quick
@given(st.text(MIXED) | st.text())
def test_tokens_are_well_formed_however_the_text_was_composed(text):
    words = index_words(text)

    assert re.fullmatch(r"(?:[a-z0-9\x80-\U0010ffff]{1,64}(?: (?=.)|$))*", words)
    assert index_words(unicodedata.normalize("NFD", text)) == words
    assert sum(folded_lengths(text) or [len(text)]) == len(fold(text))


@quick
@given(
    st.text(LATIN + "’— Ж") | st.text(st.characters(min_codepoint=0x400, max_codepoint=0x4FF), min_size=150)
)
def test_the_quick_way_folds_as_the_table_does(text):
    assert fold(text) == text.translate(FOLDINGS)


@pytest.mark.parametrize(
    ("q", "terms"),
    [
        pytest.param("Astro CAFÉ", ["astro*", "cafe*"], id="prefixes"),
        pytest.param("go c++ art", ["go", "c", "art*"], id="short-terms-are-whole"),
        pytest.param('"night sky" map', ["night sky", "map*"], id="phrase"),
        pytest.param("“one two” « three » „four“", ["one two", "three", "four"], id="other-quotes"),
        pytest.param('map "night sky', ["map*", "night sky"], id="unclosed"),
        pytest.param("e-mail don’t", ["e mail*", "don t"], id="joined"),
        pytest.param("图书馆\u3000书，京都", ["图书 书馆", "书*", "京都"], id="cjk"),
        pytest.param('"第3章" 手机app', ["第 3 章*", "手机 机 app*"], id="cjk-and-latin"),
        pytest.param('"京都 茶"', ["京都 都 茶*"], id="cjk-phrase"),
        pytest.param("NOT a* OR -b:(c) ^d & '", ["not*", "a", "or", "b c", "d"], id="operators"),
        pytest.param('sky "" SKY', ["sky*"], id="repeated"),
        pytest.param(" ".join(map(str, range(30))), list(map(str, range(20))), id="twenty-terms"),
        pytest.param("a" * 200, ["a" * 64 + "*"], id="longest"),
    ],
)
def test_parse_query(q, terms):
    assert [" ".join(term.words) + "*" * term.is_prefix for term in parse_query(q).terms] == terms


@pytest.mark.parametrize(("q", "problem"), [("", "letter"), (' "*" — 🙂', "letter"), ("a" * 201, "200")])
def test_refused_queries(q, problem):
    with pytest.raises(InvalidFieldError) as caught:
        parse_query(q)

    assert problem in caught.value.fields["q"]


@quick
@given(st.lists(st.text(LATIN + UNSPACED, min_size=1, max_size=80), min_size=1, max_size=5), st.data())
def test_any_words_from_a_text_find_it(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    drawn = " ".join(words[start : start + data.draw(st.integers(1, 2))])

    for q in (drawn, f'"{drawn}"'):
        assert fts5_finds(", ".join(words), parse_query(q))


@quick
@given(st.text(MIXED), st.text(UNSPACED, min_size=1), st.text(LATIN + UNSPACED))
def test_any_part_of_an_unspaced_run_finds_it(before, part, after):
    assert fts5_finds(before + part + after, parse_query(part))


@quick
@given(st.text(max_size=200))
def test_any_text_finds_itself(text):
    assert fts5_finds(text, query_or_skip(text))


@settings(quick, max_examples=1000)
@given(
    st.text("ab书馆 ", max_size=14) | st.text(MIXED),
    st.text("ab书馆-", max_size=5) | st.text(MIXED, max_size=2),
)
def test_a_text_is_marked_exactly_when_the_index_finds_it(text, q):
    query = query_or_skip(q.replace(" ", "-"))

    spans = marked(text, query)

    assert "".join(span.text for span in spans) == text
    assert all(span.text for span in spans)
    assert any(span.is_match for span in spans) == fts5_finds(text, query)


@pytest.mark.parametrize(
    ("text", "q", "expected"),
    [
        pytest.param("Astronomy, gastro", "astro", "[Astronomy], gastro", id="prefix-marks-its-word"),
        pytest.param("Go gopher, go", "go", "[Go] gopher, [go]", id="short-term"),
        pytest.param("sky; night — sky", '"night sky"', "sky; [night — sky]", id="phrase"),
        pytest.param("Große Straße hier", "strasse", "Große [Straße] hier", id="folds-longer"),
        pytest.param("ß\u00ad cafe\u0301 x", "café", "ß\u00ad [cafe\u0301] x", id="folds-shorter"),
        pytest.param("去图书馆看书", "书", "去图[书]馆看[书]", id="one-character"),
        pytest.param("ｱｶﾞｽﾄ", "ガス", "ｱ[ｶﾞｽ]ﾄ", id="half-width"),
        pytest.param("新iPhone手机", "iphone", "新[iPhone]手机", id="latin-in-cjk"),
        pytest.param("a b c d", '"a b" "b c"', "[a b c] d", id="overlapping"),
        pytest.param("<b> & x", "other", "<b> & x", id="no-match"),
        pytest.param("", "x", "", id="empty"),
    ],
)
def test_marked(text, q, expected):
    assert shown(marked(text, parse_query(q))) == expected


@pytest.mark.parametrize(
    ("body", "q", "expected"),
    [
        pytest.param(
            "<p>One &amp; two</p><p>Three &lt;b&gt;</p>", "two", "One & [two] Three <b>", id="short"
        ),
        pytest.param("<p>Un CAFÉ noir</p>", "cafe", "Un [CAFÉ] noir", id="spelt-otherwise"),
        pytest.param("<p><b>T</b>ripod legs</p>", "tripod", "[Tripod] legs", id="split-by-a-tag"),
        pytest.param('<p><a href="https://a.test/tripod">Legs</a></p>', "tripod", "", id="only-in-a-tag"),
        pytest.param("<p>A &amp; B</p>", "amp", "", id="only-in-an-entity"),
        pytest.param("", "tripod", "", id="no-body"),
        pytest.param(
            f"<p>{FILLER}A tripod helps. {FILLER}</p>",
            "tripod",
            "…words fill this line. Some plain words fill this line. A [tripod] helps. Some plain words fill "
            "this line. Some plain words fill this line. Some plain words fill this line. Some plain words "
            "fill this…",
            id="middle",
        ),
    ],
)
def test_snippet(body, q, expected):
    assert shown(snippet(body, parse_query(q))) == expected


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(f"<p>{FILLER}</p>" * 5 + '<p>A "tripod" \\</p>' + f"<p>{FILLER}</p>" * 5, id="middle"),
        pytest.param("<p>A tripod</p>" + f"<p>{FILLER}</p>" * 5, id="start"),
        pytest.param(f"<p>{FILLER}</p>" * 5 + "<p>A tripod</p>", id="end"),
        pytest.param(f'<img alt="tripod">{f"<p>{FILLER}</p>" * 5}<p>A Tripod</p>', id="first-in-a-tag"),
        pytest.param(f"<p>Far</p>{'<br>' * 400}tripod{'<br>' * 400}<p>away</p>", id="dense-markup"),
    ],
)
def test_a_stored_body_gives_the_same_snippet(body):
    query = parse_query("tripod")

    assert shown(snippet_of_json(msgspec.json.encode(body), query)) == shown(snippet(body, query)) != ""


@pytest.mark.parametrize(
    ("body", "q", "part"),
    [
        pytest.param(f"night {FILLER} sky {FILLER} night sky", "night sky", "[night] [sky]", id="as-typed"),
        pytest.param(f"nïght {FILLER} ský at nïght {FILLER}", "night sky", "[ský] at [nïght]", id="together"),
        pytest.param(f"{FILLER} sky {FILLER}", "title sky", "[sky]", id="one-term-only"),
        pytest.param(f"gopher {FILLER} go {FILLER}", "go", "[go]", id="after-a-near-miss"),
        pytest.param(
            f"{'字' * 500}图书馆{'字' * 500}", "图书馆", f"…{'字' * 60}[图书馆]{'字' * 137}…", id="cjk"
        ),
        pytest.param(f'<p>Far</p><img alt="{"x" * 3000}"><p>sky</p>', "sky", "Far [sky]", id="dense-markup"),
    ],
)
def test_the_place_that_a_snippet_shows(body, q, part):
    assert part in shown(snippet(body, parse_query(q)))


@quick
@given(
    st.lists(
        st.tuples(
            st.text(MIXED + '<&>"\\', max_size=120), st.sampled_from(["b", 'a href="https://ab.test/ab"'])
        ),
        min_size=8,
        max_size=25,
    ),
    st.text("ab书é", min_size=1, max_size=4),
    st.booleans(),
)
def test_a_snippet_is_a_marked_part_of_the_text(parts, q, is_stored):
    body = "".join(f"<{tag}>{html.escape(text, quote=False)}</{tag[0]}>" for text, tag in parts)
    text, query = " ".join("".join(text for text, _ in parts).split()), parse_query(q)

    spans = snippet_of_json(msgspec.json.encode(body), query) if is_stored else snippet(body, query)

    excerpt = "".join(span.text for span in spans).strip("…")
    assert any(span.is_match for span in spans) == bool(spans) == fts5_finds(text, query)
    assert excerpt in text
    assert not spans or min(len(text), 120) <= len(excerpt) <= 400


@pytest.mark.parametrize(
    ("q", "better", "worse"),
    [
        pytest.param("sky", ("Sky map", "x"), ("Star map", "sky sky sky"), id="title"),
        pytest.param("sky", ("", "sky sky x"), ("", "sky x x"), id="frequency"),
        pytest.param("sky", ("", "sky"), ("", f"sky {FILLER}"), id="length"),
        pytest.param("sky", ("", "sky"), ("", "skyline"), id="whole-word"),
        pytest.param("sky", ("", "skyline"), ("", '<a href="https://a.test/sky">x</a>'), id="prefix"),
        pytest.param("night sky", ("", "night sky x"), ("", "sky x night"), id="adjacent"),
        pytest.param(
            "night sky", ("", "sky sky x night night"), ("", "sky sky sky sky night"), id="saturation"
        ),
        pytest.param("sky", ("", "sky " * 20_000), ("", "x " * 40_000 + "sky " * 20_000), id="books"),
        pytest.param("京都", ("京都の茶", ""), ("奈良の茶", "京都"), id="cjk"),
    ],
)
def test_relevance(q, better, worse):
    query = parse_query(q)

    assert score(query, *better) > score(query, *worse)
