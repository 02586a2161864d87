"""Signing in, settings, keys and administration."""

from bench.harness.calls import exactly, ids_of, some
from bench.harness.instance import METRICS_TOKEN
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.client import PASSWORD

_READER = {"username": "reader"}


@row()
def sessions(run: Run) -> None:
    run.api("GET /api/instance", {"user": _READER})
    run.api("GET /api/auth/me", _READER)
    run.api("GET /api/auth/csrf", {"csrf_token": some})
    devices = [run.server.stranger() for _ in range(10)]

    def register(number: int) -> bool:
        devices[number].take_csrf_token()
        joining = {"username": f"joiner{number}", "password": PASSWORD}
        return devices[number].data("/api/auth/register", "POST", joining)

    run.each("POST /api/auth/register", register, range(len(devices)))
    run.each("POST /api/auth/login", lambda device: device.log_in("joiner0").is_success, devices)
    run.each("POST /api/auth/logout", lambda device: device.post("/api/auth/logout").is_success, devices[5:])
    own = run.calls(devices[0])
    listed, *_ = own("GET /api/auth/sessions", exactly(5))
    own("DELETE /api/auth/sessions/{}", None, each=ids_of(each for each in listed if not each["is_current"]))
    same = {"current_password": PASSWORD, "new_password": PASSWORD}
    (changed,) = own("POST /api/settings/password", {"csrf_token": some}, each=[1], json=same)
    own("POST /api/auth/logout-all", None, each=[1], headers={"X-CSRF-Token": changed["csrf_token"]})
    assert devices[0].get("/api/auth/me").status_code == 401


@row()
def settings(run: Run) -> None:
    run.api("PATCH /api/settings", {"theme": some}, json=lambda n: {"theme": ("dark", "light")[n % 2]})
    run.api("GET /api/settings", {"theme": "light"})
    for name in ("appearance", "views"):
        (module,) = [each for each in run.web.data("/api/modules") if each["name"] == name]
        run.api(
            f"PATCH /api/modules/{name}",
            {"name": name},
            each=[module["revision"]],
            json=lambda n: {"revision": n},
        )
    run.api("PUT /api/modules/views/unread", {"order": "oldest"}, json={"order": "oldest"})
    run.web.data("/api/modules/views/unread", "PUT", {})
    run.api("GET /api/modules", some)
    run.api("GET /api/openapi.json", {"paths": some})


@row()
def keys(run: Run) -> None:
    before = run.web.data("/api/keys")
    new = {"kind": "app-password", "name": "Phone"}
    ids = ids_of(run.api("POST /api/keys", {"secret": some}, each=range(10), json=new), "key")
    run.api("GET /api/keys", exactly(len(before) + len(ids)))
    run.api("DELETE /api/keys/{}", None, each=ids)
    assert ids_of(run.web.data("/api/keys")) == ids_of(before)


@row()
def administration(run: Run) -> None:
    run.api("GET /api/admin/users", {"total": lambda total: total >= run.shape.users})
    run.api("GET /api/admin/users", {"users": exactly(1)}, how="searching", params={"q": "neighb"})
    new = [{"username": f"added{number}", "password": PASSWORD} for number in range(10)]
    ids = ids_of(run.api("POST /api/admin/users", {"status": "active"}, each=new, json=lambda user: user))
    run.api("PATCH /api/admin/users/{}", {"status": "banned"}, each=ids, json={"is_banned": True})
    run.api("GET /api/admin/health", {"database_bytes": some})
    run.public("GET /metrics", "leafpost_", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    run.public("GET /health", {"status": "ok"})
