"""Google Reader: tokens, and the shape of each refusal."""

import logging
import re

import pytest

from tests.support.apps import STATE, Apps, fever_key_of, reader_token_of
from tests.support.client import PASSWORD
from tests.support.shelves import ODD_VALUES, marked
from tests.support.site import opml, outline

API = "/reader/api/0"
on_both_mounts = pytest.mark.parametrize("mount", ["", "/api/greader.php"])


def header(token):
    return {"Authorization": f"GoogleLogin auth={token}"}


@on_both_mounts
@pytest.mark.parametrize("kind", ["account", "app"])
def test_either_password_gives_a_token(server, apps, mount, kind):
    app = server.stranger()
    form = {"Email": apps.username, "Passwd": PASSWORD if kind == "account" else apps.new_key()["secret"]}

    answer = app.post(f"{mount}/accounts/ClientLogin", data=form)

    token = re.fullmatch(r"SID=([A-Za-z0-9]+)\nLSID=\1\nAuth=\1\n", answer.text)[1]
    assert answer.headers["Content-Type"].startswith("text/plain")
    assert (answer.headers["Cache-Control"], dict(answer.cookies)) == ("no-store", {})
    assert app.get(f"{mount}{API}/token", headers=header(token)).text == token
    user_id = str(apps.web.user["id"])
    assert app.get(f"{mount}{API}/user-info", headers=header(token)).json() == {
        "userId": user_id,
        "userName": apps.username,
        "userProfileId": user_id,
        "userEmail": "",
    }


def test_other_ways_to_ask(server, apps):
    app, form = server.stranger(), {"Email": apps.username, "Passwd": PASSWORD}

    assert list(app.post("/accounts/ClientLogin?output=json", data=form).json()) == ["SID", "LSID", "Auth"]
    assert [
        app.get("/accounts/ClientLogin", params=form).status_code,
        app.post("/accounts/ClientLogin", files={name: (None, form[name]) for name in form}).status_code,
        app.post("/accounts/ClientLogin/", data=form).status_code,
        app.post("/api/greader.php//accounts/ClientLogin", data=form).status_code,
    ] == [200] * 4
    assert [app.get(path).text for path in ("/api/greader.php", "/api/greader.php/")] == ["OK", "OK"]


def test_wrong_credentials(server, apps):
    someone_elses = Apps(server, server.sign_in()).new_key()["secret"]
    bodies = [
        "",
        f"Email={apps.username}&Passwd=wrong",
        f"Email={apps.username}&Passwd={someone_elses}",
        f"Email={apps.username}&Passwd={apps.new_key('api-token')['secret']}",
        f"Email={apps.username}&Passwd=%00%FF",
        *(f"Email={value}&Passwd=x" for value in ("%00", "%FF", "9" * 5_000)),
    ]
    for body in bodies:
        answer = server.stranger().post("/accounts/ClientLogin", content=body)
        assert (answer.status_code, answer.text) == (401, "Error=BadAuthentication"), body


@on_both_mounts
def test_a_bad_token(server, apps, mount):
    others = ("", "nonsense", apps.new_key()["secret"], apps.new_key("api-token")["secret"], apps.fever_key)
    answers = [server.stranger().get(f"{mount}{API}/tag/list", headers=header(token)) for token in others]
    answers.append(apps.web.get(f"{mount}{API}/tag/list"))  # The browser's cookie opens nothing here.

    for answer in answers:
        assert (answer.status_code, answer.text) == (401, "Unauthorized")
        assert answer.headers["X-Reader-Google-Bad-Token"] == answer.headers["Google-Bad-Token"] == "true"


def test_a_token_lasts_until_what_opened_it_is_gone(start_server):
    server = start_server()
    apps = Apps(server, server.sign_in())
    key = apps.new_key()
    readers = [apps.reader_at("", password) for password in (PASSWORD, key["secret"])]

    def statuses():
        return [reader.get("/user-info").status_code for reader in readers]

    server.skip(1_000 * 86_400)
    assert statuses() == [200, 200]
    web = server.sign_in(apps.username)
    change = {"current_password": PASSWORD, "new_password": "quite another password"}
    assert web.post("/api/settings/password", json=change).is_success
    assert statuses() == [401, 200]
    web.take_csrf_token()
    web.data(f"/api/keys/{key['key']['id']}", "DELETE")
    assert statuses() == [401, 401]


@pytest.mark.parametrize(
    ("in_header", "in_form", "status"),
    [
        pytest.param("{}", "", 200, id="feedme"),
        pytest.param("{}", "x", 200, id="reeder"),
        pytest.param(None, "{}", 200, id="no-header"),
        pytest.param(None, "x", 401, id="neither"),
        pytest.param("x", "{}", 401, id="bad-header"),
    ],
)
def test_the_write_token(server, client, shelves, in_header, in_form, status):
    token = reader_token_of(client)
    app = server.stranger(headers=in_header and header(in_header.format(token)))

    answer = app.post(
        f"{API}/edit-tag", data={"T": in_form.format(token), "i": shelves.C, "a": STATE + "read"}
    )

    assert (answer.status_code, marked(client, "read")) == (status, "AC" if status == 200 else "A")


def test_the_write_token_alone_imports_but_does_not_get(server, client, site):
    app, token = server.stranger(), reader_token_of(client)

    answer = app.post(f"{API}/subscription/import?T={token}", content=opml(outline(site.publish("A"))))

    assert (answer.text, client.titles()) == ("OK", ["A"])
    assert app.get(f"{API}/tag/list?T={token}").status_code == 401


def test_no_secret_is_logged(server, apps, caplog):
    caplog.set_level(logging.DEBUG, "leafpost")
    app, password = server.stranger(), apps.new_key()["secret"]
    key = fever_key_of(apps.web, password)

    for typed in (PASSWORD, password):
        token = app.get("/accounts/ClientLogin", params={"Email": apps.username, "Passwd": typed}).text[
            -27:-1
        ]
    assert app.post(f"{API}/edit-tag?T={token}&i=nonsense").status_code == 400
    assert app.get(f"/fever/?api&api_key={key}").json()["auth"] == 1

    logged = repr([vars(line) for line in caplog.records if not line.name.startswith("http")])
    assert "/accounts/ClientLogin" in logged
    assert [secret for secret in (PASSWORD, "long+enough", password, token, key) if secret in logged] == []


def test_each_refusal_is_text_that_names_the_cause(apps, shelves):
    label = "user/-/label/"
    table = [
        ("GET", "nothing", "", 404, "nothing"),
        ("GET", "edit-tag", "", 405, "method"),
        ("GET", "stream/items/ids", "n=many", 400, "n must be a whole number"),
        ("GET", "stream/items/ids", "n=-1", 400, "n must not be negative"),
        ("GET", "stream/items/ids", "c=abc", 400, "c must be a whole number"),
        ("GET", "stream/items/ids", "s=what", 400, "not the name of a stream"),
        ("GET", "stream/items/ids", "xt=feed/1&" * 51, 400, "xt may be given at most 50 times"),
        ("POST", "stream/items/contents", "i=12c", 400, "item id"),
        ("POST", "stream/items/contents", "i=1&" * 10_011, 400, "10,010 fields"),
        ("POST", "stream/items/contents", "i=" + "1" * 2**20, 413, "1 MiB"),
        ("POST", "edit-tag", f"a={STATE}read&i={shelves.C}&i=what", 400, "item id"),
        ("POST", "edit-tag", f"a={label}a&" * 101, 400, "a may be given at most 100 times"),
        ("POST", "edit-tag", f"i={shelves.C}&a={STATE}read&a={label}{'a' * 999}", 400, "characters"),
        ("POST", "mark-all-as-read", "", 400, "s must name"),
        ("POST", "mark-all-as-read", f"s={STATE}reading-list&ts=today", 400, "ts must be a whole number"),
        ("POST", "subscription/edit", f"s=feed/{shelves.blog}", 400, "ac must be"),
        ("POST", "subscription/edit", "ac=subscribe", 400, "s must name a feed"),
        ("POST", "subscription/edit", f"ac=subscribe&s=feed/{shelves.url}-gone", 400, "404"),
        ("POST", "subscription/import", "no list", 400, "OPML"),
        ("POST", "rename-tag", f"s={label}Tech&dest=Other", 400, "dest must begin"),
        ("POST", "rename-tag", f"s={label}Gone&dest={label}Other", 400, "no folder or label"),
        ("POST", "disable-tag", f"s={label}Tech&s=feed/1", 400, "s must begin"),
    ]
    for method, route, form, status, cause in table:
        sent = {"url": f"/{route}?{form}"} if method == "GET" else {"url": f"/{route}", "content": form}
        answer = apps.reader.request(method, **sent)
        assert (answer.status_code, answer.headers["Content-Type"][:10]) == (status, "text/plain"), cause
        assert cause in answer.text
    assert marked(apps.web, "read") == "A"
    assert [folder["name"] for folder in apps.web.data("/api/categories")] == ["Tech"]


def test_no_odd_value_breaks_the_server(apps, shelves, site):
    label, feed = "user/-/label/", f"feed/{shelves.news}"
    streams = ("{}", "feed/{}", label + "{}", STATE + "{}")
    # An address always begins with the test's own site, so that nothing else is asked.
    forms = [
        *(f"stream/items/ids?{name}={{}}" for name in ("n", "c", "r", "ot", "nt", "r=o&c", "output")),
        *(f"stream/items/ids?{name}={stream}" for name in ("s", "xt", "it") for stream in streams),
        f"stream/items/ids?s={STATE}read&ot={{}}",
        *(f"stream/contents/{stream}" for stream in streams),
        "stream/items/contents?i={}",
        "stream/items/contents?i=tag:google.com,2005:reader/item/{}",
        f"edit-tag?a={STATE}read&i={{}}",
        *(f"edit-tag?i={shelves.A}&{name}={label}{{}}" for name in "ar"),
        *(f"mark-all-as-read?s={stream}" for stream in streams),
        f"mark-all-as-read?s={feed}&ts={{}}",
        f"subscription/quickadd?quickadd={site.origin}/{{}}",
        f"subscription/edit?ac=subscribe&s=feed/{site.origin}/{{}}",
        *(f"subscription/edit?ac=edit&s={feed}&{field}{{}}" for field in ("t=", f"a={label}", f"r={label}")),
        "subscription/edit?ac=edit&t=Name&s=feed/{}",
        "subscription/edit?ac=unsubscribe&s=feed/{}",
        f"rename-tag?s={label}{{}}&dest={label}New",
        f"rename-tag?s={label}todo&dest={label}{{}}",
        f"disable-tag?s={label}{{}}",
    ]
    for value in ODD_VALUES:
        for form in forms:
            assert apps.reader.post("/" + form.format(value)).status_code in (200, 400), (form, value[:30])
        for stream in streams[1:]:
            answer = apps.reader.get(f"{apps.reader.base_url.join('/reader/atom/')}{stream.format(value)}")
            assert answer.status_code == 200, (stream, value[:30])
    for content_type in ("multipart/form-data", "multipart/form-data; boundary=x", "text/plain; charset=x"):
        answer = apps.reader.post(
            "/edit-tag", content=b"--x\r\n\xff\0", headers={"Content-Type": content_type}
        )
        assert answer.status_code in (200, 400)
    apps.web.assert_counts_add_up()
