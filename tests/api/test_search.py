"""Every expectation is literal, so passing on both databases means that they find the same."""

import pytest

from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.site import Site, item

CONTENT = '<encoded xmlns="http://purl.org/rss/1.0/modules/content/">{}</encoded>'
LIBRARY = [
    item("Lighthouse keeping", "<p>The lamp burns whale oil.</p><p>Second paragraph</p>"),
    item("Light rail", '<p>Oil for the <a href="/hidden" title="tooltip">whale</a> of a <b>tr</b>am.</p>'),
    item("Crème brûlée", "Eine Straße in Łódź, ёлка", extra="<dc:creator>Søren Kierkegaard</dc:creator>"),
    item("Go or not", "C++ and AND near NOT e-mail don't 3.14"),
    item("Gold", "A teaser about quartz", extra=CONTENT.format("Only feldspar here")),
    item("町の便り", "東京都の図書館は月曜日に休みます。iPhoneケース"),
    item("新闻", "我们今天在北京大学学习中文。"),
    item("Other scripts", "हिन्दी भाषा 서울에서 만나요 ΟΔΟΣ"),
]


@pytest.fixture(scope="module")
def reader(server):
    client = server.sign_in()
    with Site() as site:
        client.subscribe(site.publish(*LIBRARY))
    return client


def shown(spans):
    return "".join(f"[{span['text']}]" if span["is_match"] else span["text"] for span in spans)


@cases(
    ("q", "titles"),
    {
        "prefix": ("light", ["Light rail", "Lighthouse keeping"]),
        "not-the-middle": ("house", []),
        "short-term-is-whole": ("go", ["Go or not"]),
        "every-term": ("whale lamp", ["Lighthouse keeping"]),
        "terms-across-fields": ("creme kierkegaard lodz", ["Crème brûlée"]),
        "quoted-is-exact": ('"light"', ["Light rail"]),
        "phrase": ('"whale oil"', ["Lighthouse keeping"]),
        "phrase-in-curly-quotes": ("“whale of”", ["Light rail"]),
        "phrase-left-open": ('"whale oil', ["Lighthouse keeping"]),
        "no-phrase-across-fields": ('"keeping the"', []),
        "paragraphs-are-apart": ("second", ["Lighthouse keeping"]),
        "inline-markup-joins": ("tram", ["Light rail"]),
        "no-markup": ("tooltip", []),
        "summary": ("quartz feldspar", ["Gold"]),
        "case-and-accents": ("CRÈME brulee", ["Crème brûlée"]),
        "decomposed": ("cre\u0300me", ["Crème brûlée"]),
        "letters-without-marks": ("strasse soren елка", ["Crème brûlée"]),
        "japanese-word": ("図書館", ["町の便り"]),
        "japanese-out-of-order": ("館図書", []),
        "latin-inside-japanese": ("iphone ケース", ["町の便り"]),
        "half-width-kana": ("ｹｰｽ", ["町の便り"]),
        "chinese-word": ("大学", ["新闻"]),
        "one-character": ("京", ["新闻", "町の便り"]),
        "last-character": ("文", ["新闻"]),
        "korean-stem": ("서울", ["Other scripts"]),
        "hindi": ("हिन्दी", ["Other scripts"]),
        "final-sigma": ("οδός", ["Other scripts"]),
        "punctuation": ("c++ e-mail don’t 3.14", ["Go or not"]),
        "operators-are-words": ("AND NEAR(not) OR", ["Go or not"]),
        "no-alternatives": ("lamp OR tram", []),
        "no-negation": ("whale -lamp !oil", ["Lighthouse keeping"]),
        "no-column-filter": ("title:gold", []),
        "no-syntax": ("^gold* & | <-> ':* \\ % _ \0", ["Gold"]),
    },
)
def test_what_is_found(reader, q, titles):
    assert sorted(reader.found(q)) == titles


@cases("q", {"empty": "", "no-letters": '"" * -', "too-long": "a" * 201})
def test_refused_queries(reader, q):
    assert problem(reader.get("/api/search", params={"q": q})) == (422, "VALIDATION_ERROR", "q")


@cases(
    ("q", "title", "snippet"),
    {
        "title-and-text": (
            "lighth burn",
            "[Lighthouse] keeping",
            "The lamp [burns] whale oil. Second paragraph",
        ),
        "as-written": ("creme strasse", "[Crème] brûlée", "Eine [Straße] in Łódź, ёлка"),
        "only-in-the-summary": ("quartz", "Gold", "A teaser about [quartz]"),
        "chinese": ("北京大学", "新闻", "我们今天在[北京大学]学习中文。"),
    },
)
def test_matches_are_marked(reader, q, title, snippet):
    (found,) = reader.data("/api/search", q=q)

    assert (shown(found["marked_title"]), shown(found["snippet"])) == (title, snippet)
    assert "content" not in found


def test_orders(client, site):
    filler = " lorem ipsum" * 100
    client.subscribe(
        site.publish(
            item("Often", f"otter otter otter{filler}", hour=0),
            item("Otter", filler, hour=1),
            item("Once", f"otter{filler}", hour=2),
        )
    )

    assert client.found("otter") == ["Once", "Otter", "Often"]
    assert client.found("otter", order="oldest") == ["Often", "Otter", "Once"]
    assert client.found("otter", order="relevance") == ["Otter", "Often", "Once"]


def test_paging_shows_each_result_once(client, site):
    client.subscribe(
        site.publish(*(item(f"Post {n}", "otter " * (n % 7 + 1), hour=n // 9) for n in range(230)))
    )

    for order in ("newest", "oldest", "relevance"):
        query = {"q": "otter", "order": order, "per_page": 100}
        pages = [client.get("/api/search", params=query | {"page": n}).json() for n in (1, 2, 3, 4)]
        cursors = [page["pagination"]["next_cursor"] for page in pages]

        assert [page["pagination"]["total_items"] for page in pages] == [230] * 4
        assert len({article["id"] for page in pages for article in page["data"]}) == 230
        assert [client.data("/api/search", **query, cursor=c) for c in cursors[:2]] == [
            page["data"] for page in pages[1:3]
        ]
        assert cursors[2:] == [None, None]


def test_a_very_long_article_is_found_by_its_last_words(client, site):
    middle = " ".join(f"word{number}" for number in range(30_000))
    text = f"{middle} narwhal tusk {'the same again ' * 60_000}{'x' * 5_000} zeppelin"
    client.subscribe(site.publish(item("Book", text)))

    for q in ("word0 word29999", '"narwhal tusk"', "x" * 200, "zeppelin"):
        assert client.found(q, order="relevance") == ["Book"], q
    assert shown(client.data("/api/search", q="zeppelin")[0]["snippet"]).endswith("[zeppelin]")


def test_nobody_finds_another_users_articles(reader, client):
    answer = client.get("/api/search?q=lighthouse").json()

    assert reader.found("lighthouse") == ["Lighthouse keeping"]
    assert (answer["data"], answer["pagination"]["total_items"]) == ([], 0)
