"""A visitor's request, from its origin to the disk. No worker runs, so no mail leaves."""

import itertools
import json
import resource

import pytest

from tests.support.client import Client
from tests.support.databases import empty_database
from tests.support.forms import CONTACT, NO_MAIL, ORIGIN, account, form, forms_config
from tests.support.servers import Process, Server

THANKS = "https://example.org/thanks"
FORMS = (
    *map(form, ("contact", "feedback", "newsletter", "generic")),
    form("under-api", type="feedback", path="/api/nuntius/contact", redirect=THANKS),
    form("open", type="generic", allowed_origins=["*"], honeypot_field=""),
    form("trap", type="generic", honeypot_field="_gotcha"),
    form("scarce", type="feedback", rate_limit_per_hour=2),
    form("single", type="feedback", rate_limit_per_hour=1),
)
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
PARTS = "multipart/form-data; boundary=b"
BROWSER = {"Accept": "text/html,*/*;q=0.8", "Sec-Fetch-Mode": "navigate", "Origin": ORIGIN}
ELSEWHERE = {"Origin": "https://example.com"}
HELLO = {"message": "Hello"}
OK = (200, {"ok": True})
_visitors = (f"192.0.2.{number}" for number in itertools.cycle(range(1, 250)))


@pytest.fixture(scope="module")
def gateway(database_kind, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    with empty_database(database_kind) as url:
        config = forms_config(folder, NO_MAIL, *FORMS)
        running = Server(folder / "data", DATABASE_URL=url, TRUSTED_PROXY_COUNT="1", **config)
        yield running
        running.stop()


@pytest.fixture
def visitor(gateway):
    with Client(gateway.origin, headers={"X-Forwarded-For": next(_visitors)}) as client:
        yield client


@pytest.fixture
def stored(gateway):
    """The fields of what has been stored since the test began."""

    def newest():
        return gateway.run(gateway.features.submissions.page(None, None, None, 20))

    before = max((each.id for each in newest()), default=0)
    return lambda: [each.fields for each in reversed(newest()) if each.id > before]


def said(answer):
    return answer.status_code, answer.json()


def part(headers, value):
    return b"--b\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n--b--\r\n" % (headers, value)


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/forms/contact", CONTACT | {"name": "李雷", "service": "Design", "phone": "1"}),
        ("/forms/feedback/", {"message": "<b>مرحبا</b>\n😀"}),
        ("/forms/newsletter", {"email": "jörg@bücher.de"}),
        ("/forms/generic?from=home", {"any": "thing"}),
        ("/api/nuntius/contact", HELLO),
    ],
)
def test_a_submission_is_stored_with_no_account(visitor, stored, path, fields):
    answer = visitor.post(path, json=fields, headers={"Origin": ORIGIN})

    assert (said(answer), stored()) == (OK, [fields])
    assert (answer.headers["access-control-allow-origin"], answer.headers["vary"]) == (ORIGIN, "Origin")
    assert "set-cookie" not in answer.headers


def test_health(visitor):
    assert said(visitor.get("/health")) == (200, {"status": "ok"})


def test_a_form_under_the_api_opens_nothing_else(visitor):
    assert visitor.post("/api/nuntius/other", json=HELLO).status_code == 401
    assert visitor.get("/api/nuntius/contact").status_code == 405


@pytest.mark.parametrize("path", ["/forms/contact", "/api/nuntius/contact"])
def test_the_preflight(visitor, path):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}

    answer = visitor.options(path, headers=asked | {"Origin": ORIGIN})

    assert (answer.status_code, answer.content) == (204, b"")
    assert [answer.headers[f"access-control-allow-{name}"] for name in ("origin", "methods", "headers")] == [
        ORIGIN,
        "POST, OPTIONS",
        "content-type",
    ]
    assert "access-control-allow-credentials" not in answer.headers


@pytest.mark.parametrize(
    "origin", ["http://example.org", "https://example.org:8443", "https://example.org.example.com", "null"]
)
def test_another_origin_is_refused(visitor, stored, origin):
    for method in ("OPTIONS", "POST"):
        answer = visitor.request(method, "/forms/feedback", json=HELLO, headers={"Origin": origin})
        assert said(answer) == (403, {"error": "origin_not_allowed"})
        assert "access-control-allow-origin" not in answer.headers
    assert stored() == []
    assert said(visitor.post("/forms/open", json=HELLO, headers={"Origin": origin})) == OK


def test_the_order_of_the_checks(visitor, stored):
    def outcome(body, **headers):
        answer = visitor.post("/forms/scarce", content=body, headers={"Content-Type": JSON} | headers)
        return answer.status_code, answer.json().get("error")

    assert [visitor.options("/forms/scarce").status_code for _ in range(3)] == [204] * 3
    assert [outcome("{", **ELSEWHERE) for _ in range(3)] == [(403, "origin_not_allowed")] * 3
    assert outcome('{"website": "spam"') == (400, "invalid_json")
    assert outcome('{"website": "spam"}') == (200, None)
    assert outcome("{") == (429, "rate_limited")
    assert outcome("{", **ELSEWHERE) == (403, "origin_not_allowed")
    assert stored() == []


def test_the_rate_limit_is_for_each_form_and_visitor(visitor):
    def post(name, forwarded):
        headers = {"X-Forwarded-For": forwarded, "Origin": ORIGIN}
        return visitor.post(f"/forms/{name}", json=HELLO, headers=headers)

    visits = [
        ("single", "198.51.100.1", 200),
        ("single", "198.51.100.2", 200),
        ("scarce", "198.51.100.1", 200),
        ("single", "203.0.113.9, 198.51.100.1", 429),
        ("single", "2001:db8::1", 200),
        ("single", "2001:db8::2", 429),
    ]
    assert [(name, hops, post(name, hops).status_code) for name, hops, _ in visits] == visits
    refused = post("single", "198.51.100.1")
    assert list(refused.json()) == ["error", "message"]
    assert 3_000 < int(refused.headers["retry-after"]) <= 3_600
    assert refused.headers["access-control-allow-origin"] == ORIGIN
    assert refused.headers["access-control-expose-headers"] == "Retry-After"


def test_with_no_proxy_a_visitor_cannot_choose_an_address(start_server, tmp_path):
    visitor = start_server(**forms_config(tmp_path, NO_MAIL, FORMS[-1])).stranger()

    answers = [
        visitor.post("/forms/single", json=HELLO, headers={"X-Forwarded-For": hop, "X-Real-IP": hop})
        for hop in ("192.0.2.1", "192.0.2.2")
    ]

    assert [answer.status_code for answer in answers] == [200, 429]


@pytest.mark.parametrize(
    ("name", "more", "kept"),
    [
        pytest.param("generic", {"website": "spam"}, [], id="filled"),
        pytest.param("generic", {"website": 1}, [], id="a-number"),
        pytest.param("generic", {"website": " "}, [HELLO], id="blank"),
        pytest.param("generic", {"website": False}, [HELLO], id="an-unticked-box"),
        pytest.param("trap", {"_gotcha": "spam"}, [], id="its-own-name"),
        pytest.param("trap", {"website": "a"}, [HELLO | {"website": "a"}], id="no-longer-the-default"),
        pytest.param("open", {"": "a"}, [HELLO | {"": "a"}], id="turned-off"),
    ],
)
def test_the_honeypot(visitor, stored, name, more, kept):
    assert (said(visitor.post(f"/forms/{name}", json=HELLO | more)), stored()) == (OK, kept)


def test_validation_names_each_field(visitor, stored):
    answer = visitor.post("/forms/contact", json={"email": "ann", "message": "Hello"})

    details = [
        {"field": "name", "message": "The name is required."},
        {"field": "email", "message": "The email must be one valid address."},
    ]
    assert (said(answer), stored()) == ((400, {"error": "validation", "details": details}), [])


@pytest.mark.parametrize("content_type", [JSON, FORM, "text/plain;charset=UTF-8", ""])
def test_json_gets_json_whatever_it_is_called(visitor, content_type):
    def outcome(body, path="/api/nuntius/contact", **headers):
        answer = visitor.post(path, content=body, headers={"Content-Type": content_type} | headers)
        return answer.status_code, answer.json().get("error")

    hello = json.dumps(HELLO)
    assert outcome(hello) == outcome(f"\ufeff\n{hello}") == outcome(hello, "/forms/single") == (200, None)
    assert outcome("{}") == (400, "validation")
    assert outcome('{"message":') == outcome("[]") == (400, "invalid_json")
    assert outcome(hello, **ELSEWHERE) == (403, "origin_not_allowed")
    assert outcome(hello + " " * 70_000) == (413, "too_large")
    assert outcome(hello, "/forms/single") == (429, "rate_limited")


@pytest.mark.parametrize(
    ("content_type", "body", "kept"),
    [
        pytest.param(FORM, b"a=%C3%A9+%26%0D%0Ab&website=", {"a": "é &\nb"}, id="encoded"),
        pytest.param(FORM, b"a%5B%5D=1&a%5B%5D=2", {"a[]": "1, 2"}, id="ticked-boxes"),
        pytest.param(f"{FORM}; charset=ISO-8859-1", b"a=%E9", {"a": "é"}, id="declared-charset"),
        pytest.param(f"{FORM}; charset=punycode", b"a=b", {"a": "b"}, id="no-charset-at-all"),
        pytest.param(PARTS, part(b'name="a"', "é\r\nb".encode()), {"a": "é\nb"}, id="multipart"),
        pytest.param(
            PARTS,
            part(b'name="f"; filename=""', b"")[:-7] + part(b'name="a"', b"b"),
            {"a": "b"},
            id="no-file-chosen",
        ),
    ],
)
def test_a_plain_form_gets_a_page(visitor, stored, content_type, body, kept):
    answer = visitor.post("/forms/generic", content=body, headers=BROWSER | {"Content-Type": content_type})

    assert (answer.status_code, stored()) == (200, [kept])
    assert answer.headers["content-type"] == "text/html; charset=utf-8"
    assert "<h1>Thank you</h1>" in answer.text
    assert f'<a href="{ORIGIN}">' in answer.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        pytest.param(BROWSER, 303, id="browser"),
        pytest.param({}, 303, id="curl"),
        pytest.param(BROWSER | {"X-Requested-With": "org.example.app"}, 303, id="android-web-view"),
        pytest.param({"Accept": JSON}, 200, id="asks-for-json"),
        pytest.param({"Sec-Fetch-Mode": "cors"}, 200, id="fetch"),
        pytest.param({"X-Requested-With": "XMLHttpRequest"}, 200, id="jquery"),
    ],
)
def test_only_a_plain_form_is_redirected(visitor, stored, headers, status):
    for more in ({"redirect": "https://example.com"}, {"website": "spam"}):
        answer = visitor.post("/api/nuntius/contact", data=HELLO | more, headers=headers)
        assert answer.status_code == status
        assert answer.headers["location"] == THANKS if status == 303 else said(answer) == OK
    assert len(stored()) == 1


@pytest.mark.parametrize(
    ("headers", "body", "status", "words"),
    [
        pytest.param({}, b"email=ann", 400, "<p>The message is required.</p><p>The email must", id="invalid"),
        pytest.param(ELSEWHERE, b"message=a", 403, "from the site that sent it", id="origin"),
        pytest.param({}, b"message=" + b"a" * 70_000, 413, "at most 64 KiB", id="large"),
        pytest.param({}, b"message=%E9", 400, "must be UTF-8", id="not-utf-8"),
        pytest.param({}, b"&".join(b"%d=a" % n for n in range(2_000)), 400, "at most 100 fields", id="many"),
        pytest.param({"Content-Type": "text/plain"}, b"message=a", 400, "enctype=&quot;text", id="plain"),
        pytest.param({"Content-Type": PARTS}, part(b'name="a"', b"b")[:-9], 400, "cut short", id="cut"),
        pytest.param(
            {"Content-Type": PARTS}, part(b'name="a"; filename="a"', b"b"), 400, "takes no files", id="file"
        ),
    ],
)
def test_a_plain_form_gets_a_readable_error(visitor, stored, headers, body, status, words):
    answer = visitor.post("/forms/feedback", content=body, headers=BROWSER | {"Content-Type": FORM} | headers)

    assert (answer.status_code, stored()) == (status, [])
    assert "<h1>That was not sent</h1>" in answer.text
    assert words in answer.text


@pytest.mark.parametrize(("size", "status"), [(65_536, 200), (65_537, 413)])
def test_the_largest_body(visitor, size, status):
    body = json.dumps(HELLO).ljust(size).encode()

    assert visitor.post("/forms/feedback", content=body).status_code == status
    assert visitor.post("/forms/feedback", content=iter([body[:9], body[9:]])).status_code == status


ODD_BODIES = [
    *(b"", b"null", b'"a"', b"\xff\xfe{\0}\0", b"=&=&%", b"message=%00%ED%A0%80", b"message=a&message=b"),
    *(b'{"message":%s}' % value for value in (rb'"\ud800"', rb'"a\u0000"', b"1e999", b"NaN", b"9" * 5_000)),
    rb'{"\u0000":"a","message":"a","email":"\u0000a@example.org"}',
    # Around the depth at which Python gives up.
    *(
        b'{"%s":%s%s}' % (name, b"[" * depth, b"]" * depth)
        for name in (b"a", b"website")
        for depth in (*range(940, 1_001, 3), 30_000)
    ),
    part(b"", b"a"),
    part(b'name="\xff"', b"a"),
    part(b'name="a"\r\nContent-Type: text/plain; charset=windows-9', b"a"),
    part(b'name="a"\r\nContent-Length: x', b"a"),
    part(b'name="%s"' % (b"a" * 9_000), b"a"),
]


@pytest.mark.parametrize("content_type", [JSON, FORM, PARTS, "multipart/form-data", f'{FORM}; charset="'])
def test_no_odd_body_is_a_server_error(visitor, caplog, content_type):
    for body in ODD_BODIES:
        answer = visitor.post("/forms/generic", content=body, headers={"Content-Type": content_type})
        assert answer.status_code in (200, 400), body[:60]
    assert [record.message for record in caplog.records if record.exc_info] == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="a full disk is staged with Linux's prlimit")
def test_a_full_disk(tmp_path):
    config = forms_config(tmp_path, account(NO_MAIL, user="ann", password="hunter2"))
    with Process(tmp_path / "data", "--no-worker", **config) as process, Client(process.origin) as visitor:
        assert said(visitor.post("/forms/contact", json=CONTACT)) == OK
        room = resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE)
        written = (process.data_dir / "leafpost.db-wal").stat().st_size
        resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE, (written, room[1]))

        answers = [visitor.post(f"/forms/{name}", json=CONTACT) for name in ("contact", "newsletter")]
        page = visitor.post("/forms/contact", data=CONTACT)

        message = "Your message could not be stored. Please try again in a while."
        assert list(map(said, answers)) == [(500, {"error": "storage_failed", "message": message})] * 2
        assert (page.status_code, message in page.text) == (500, True)
        resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE, room)
        assert said(visitor.post("/forms/contact", json=CONTACT)) == OK
    assert "the disk may be full" in process.output
    secrets = ("hunter2", str(tmp_path), "Traceback", CONTACT["email"])
    assert [secret for secret in secrets if secret in process.output] == []
