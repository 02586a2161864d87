"""/api/admin/users: listing, roles, bans and deletion."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from leafpost.domain.clock import DAY
from leafpost.schema import metadata
from tests.support.apps import Apps
from tests.support.client import PASSWORD, eventually, problem
from tests.support.digests import DigestServer, delivery_of
from tests.support.events import listening
from tests.support.newsletters import illustrated, letter, new_address, picture, receive, send
from tests.support.notices import add_destination, bring, deliver, follow, told
from tests.support.routes import Owner, publish_everything
from tests.support.servers import free_port
from tests.support.sharing import publish
from tests.support.smtp import SmtpServer

USERS = "/api/admin/users"


def admin_of(server):
    return server.sign_in(server.add_user(is_admin=True))


@pytest.fixture
def admin(server):
    return admin_of(server)


def path_of(client):
    return f"{USERS}/{client.user['id']}"


def listed(admin, name):
    return next((user for user in admin.data(USERS, q=name)["users"] if user["username"] == name), None)


def test_a_user_is_listed_with_what_they_have(server, admin, site):
    name = secrets.token_hex(4)
    added = admin.data(USERS, "POST", {"username": name, "password": PASSWORD, "email": "a@example.org"})
    facts = ("status", "is_admin", "email", "last_seen_at", "feeds", "articles")
    assert [added[key] for key in facts] == ["active", False, "a@example.org", None, 0, 0]

    client = server.sign_in(name)
    client.subscribe(site.publish("One", "Two"))
    left = client.subscribe(site.publish("Three", path="/left"))
    client.data(f"/api/feeds/{left['id']}", "DELETE")
    client.save(site.url("/page"))

    assert [listed(admin, name)[key] for key in ("feeds", "articles")] == [1, 3]


def test_last_seen_follows_use_and_outlasts_signing_out(start_server):
    server = start_server()
    admin, client = admin_of(server), server.sign_in()
    name = client.user["username"]
    first = listed(admin, name)["last_seen_at"]

    server.skip(DAY)
    client.post("/api/auth/logout")

    assert eventually(lambda: listed(admin, name)["last_seen_at"][:10] > first[:10])


def test_search_and_paging(server, admin):
    tag = secrets.token_hex(4)
    for name, more in {
        "Émile": {"is_admin": True},
        "a_b": {},
        "axb": {"email": f"{tag}@Mail.example"},
    }.items():
        admin.data(USERS, "POST", {"username": f"{tag} {name}", "password": PASSWORD, **more})

    def names(q, **more):
        return [user["username"].split()[1] for user in admin.data(USERS, q=q, **more)["users"]]

    assert names(f" {tag[2:]}  ÉM") == names(tag, only="admins") == ["Émile"]
    assert (names(f"{tag} a_"), names(f"{tag}%"), names(f"{tag}\0")) == (["a_b"], [], [])
    assert (names(f"{tag}@mail."), names(tag, only="banned")) == (["axb"], [])
    first = admin.data(USERS, q=tag, limit=2)
    rest = admin.data(USERS, q=tag, limit=2, after=first["next_after"])
    assert [(len(page["users"]), page["total"]) for page in (first, rest)] == [(2, 3), (1, 3)]
    assert (len({user["id"] for user in first["users"] + rest["users"]}), rest["next_after"]) == (3, None)


def test_refusals(admin):
    me, new = path_of(admin), {"username": "new", "password": PASSWORD}
    cases = {
        "ban-oneself": ("PATCH", me, {"is_banned": True}, (409, "OWN_ACCOUNT")),
        "delete-oneself": ("DELETE", me, None, (409, "OWN_ACCOUNT")),
        "ban-nobody": ("PATCH", f"{USERS}/999999", {"is_banned": True}, (404, "USER_NOT_FOUND")),
        "delete-nobody": ("DELETE", f"{USERS}/999999", None, (404, "USER_NOT_FOUND")),
        "not-a-flag": ("PATCH", me, {"is_admin": "no"}, (422, "VALIDATION_ERROR", "is_admin")),
        "short": ("POST", USERS, new | {"password": "a"}, (422, "VALIDATION_ERROR", "password")),
        "taken": (
            "POST",
            USERS,
            new | {"username": admin.user["username"]},
            (409, "USERNAME_TAKEN", "username"),
        ),
    }

    found = {name: problem(admin.request(*case[:2], json=case[2])) for name, case in cases.items()}

    assert found == {name: case[3] for name, case in cases.items()}


def test_one_administrator_always_remains(start_server):
    server = start_server()
    pair = [admin_of(server), server.sign_in()]
    assert problem(pair[0].patch(path_of(pair[0]), json={"is_admin": False})) == (409, "LAST_ADMIN")

    def demote(client, target):
        return client.patch(path_of(target), json={"is_admin": False}).status_code

    for steps_down, refusal in ((True, 409), (False, 403)):
        assert pair[0].data(path_of(pair[1]), "PATCH", {"is_admin": True})["is_admin"]
        with ThreadPoolExecutor(2) as threads:
            assert sorted(threads.map(demote, pair, pair if steps_down else pair[::-1])) == [200, refusal]
        pair.sort(key=lambda client: client.get(USERS).status_code)
        assert [client.get(USERS).status_code for client in pair] == [200, 403]


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_a_ban_on_one_node_holds_at_once_on_another(start_server, database_url, tmp_path, site, request):
    smtp, mail_port = SmtpServer().__enter__(), free_port()
    request.addfinalizer(smtp.__exit__)
    admin = admin_of(start_server())
    other = DigestServer(tmp_path, smtp, DATABASE_URL=database_url, NEWSLETTER_DOMAIN="news.example.org")
    request.addfinalizer(other.stop)
    client = other.reader()
    apps, visitor, address = Apps(other, client), other.stranger(), new_address(client)["address"]
    client.data("/api/labels", "POST", {"name": "Tea"})
    shared = "/" + publish(client)["feed_url"].split("/", 3)[3]
    add_destination(client, site)
    bring(client, site, follow(client, site), "Fresh")
    other.come_due(client)
    other.queue()
    assert delivery_of(client)["status"] == "waiting"

    def doors():
        return [
            client.get("/api/counts").is_success,
            apps.v1.get("/subscriptions").is_success,
            apps.reader.get("/user-info").is_success,
            apps.fever()["auth"] == 1,
            apps.wallabag.get("/entries").is_success,
            visitor.get(shared).is_success,
        ]

    assert doors() == [True] * 6
    with listening(client) as events:
        next(events)
        assert admin.data(path_of(client), "PATCH", {"is_banned": True})["status"] == "banned"
        assert doors() == [False] * 6
        assert "user.changed" not in [frame.name for frame in events]
    deliver(other)
    assert (smtp.messages, told(site)) == ([], [])
    start_server(has_worker=True, NEWSLETTER_DOMAIN="news.example.org", NEWSLETTER_SMTP_PORT=str(mail_port))
    assert send(mail_port, address, letter()) == 550

    admin.data(path_of(client), "PATCH", {"is_banned": False})

    assert doors() == [False] * 5 + [True]
    assert send(mail_port, address, letter()) == 250
    assert "Fresh" in other.sign_in(client.user["username"]).titles()


def test_deletion_is_a_job_that_cannot_be_lifted(server, admin, client):
    features, name = server.features, client.user["username"]

    async def as_if_the_job_had_failed():
        await features.db.write(features.users.mark_for_deletion, client.user["id"], None)

    server.run(as_if_the_job_had_failed())

    assert (listed(admin, name)["status"], client.get("/api/counts").status_code) == ("deleting", 401)
    assert problem(admin.patch(path_of(client), json={"is_banned": False})) == (409, "USER_BEING_DELETED")
    assert admin.delete(path_of(client)).status_code == 202
    assert eventually(lambda: listed(admin, name) is None)


def test_deletion_leaves_nothing_of_a_user_who_has_one_of_everything(start_server, site):
    server = start_server(NEWSLETTER_DOMAIN="news.example.org")
    publish_everything(site)
    admin, leaver = admin_of(server), Owner(server, site).client
    admin.subscribe(site.url())
    image = picture()
    receive(server, leaver, illustrated(image))
    leaver.subscribe(site.publish("Secret", path="/private"), credentials={"cookie": "a=b"})
    bring(leaver, site, follow(leaver, site, "/told"), "Fresh")
    deliver(server)
    before, tables = admin.articles(), metadata.tables

    def rows(name, *conditions):
        return server.query(select(func.count()).select_from(tables[name]).where(*conditions))[0][0]

    def left():
        return {
            "messages": rows("outbox"),
            "saved pages": rows("articles", tables["articles"].c.feed_id.is_(None)),
            "private feeds": rows("feeds", tables["feeds"].c.owner_id.is_not(None)),
            "pictures in mail": rows("media", tables["media"].c.data == image),
        }

    assert all(left().values())

    assert admin.delete(path_of(leaver)).status_code == 202

    eventually(lambda: not rows("jobs", tables["jobs"].c.status != "done"))
    assert not any(left().values()), left()
    assert (admin.articles(), admin.found("pictured")) == (before, ["Pictured"])
    admin.delete(f"/api/feeds/{before[0]['feed']['id']}")
    server.run(server.features.erasure.erase(admin.user["id"]))
    server.skip(3 * DAY)
    server.keep_house()
    # A new table fails this until it is either emptied by a deletion, or named as the instance's own.
    assert {name for name in tables if rows(name)} <= {
        *("events", "host_holds", "keyset_holders", "measures", "processes"),
        *("sealed_signing_keys", "sealing", "signing_keys"),
    }
