from contextlib import ExitStack
from typing import NamedTuple

import pytest

from leafpost.domain.clock import DAY
from leafpost.worker.worker import chores_of
from tests.guards.account import Account
from tests.guards.calls import apps, public, web_api
from tests.guards.recording import Recorder
from tests.guards.tour import Tour
from tests.support.databases import empty_database
from tests.support.forms import form, forms_config
from tests.support.hub import Hub
from tests.support.models import ModelServer
from tests.support.routes import publish_everything
from tests.support.servers import Server
from tests.support.site import Site
from tests.support.smtp import SmtpServer


class Toured(NamedTuple):
    server: Server
    small: dict
    large: dict
    """The statements of each call and chore, by its name."""
    statements: list
    """Each different one that the server has run."""


@pytest.fixture(scope="session")
def toured(database_kind, tmp_path_factory):
    """A server on which a small account and then one ten times as large have called every route."""
    folder = tmp_path_factory.mktemp("guards")
    with ExitStack() as stack:
        smtp, model = stack.enter_context(SmtpServer()), stack.enter_context(ModelServer())
        server = Server(
            folder / "data",
            DATABASE_URL=stack.enter_context(empty_database(database_kind)),
            BASE_URL="http://leafpost.test",
            METRICS_TOKEN=public.METRICS_TOKEN,
            NEWSLETTER_DOMAIN="news.example.org",
            PROXY_IMAGES_FOR_APPS="true",
            REGISTRATION_ENABLED="true",
            RETENTION_DAYS="1",
            **model.settings,
            **forms_config(folder, smtp.port, form("contact"), form("newsletter", confirm=True)),
        )
        stack.callback(server.stop)
        hub = stack.enter_context(Hub(server.origin))
        hub.verifies = False
        with pytest.MonkeyPatch.context() as monkeypatch:
            recorder = Recorder(server, monkeypatch)
            admin = server.sign_in(server.add_user(is_admin=True))
            small, large = (
                _take_tour(server, stack.enter_context(Site()), recorder, size, admin, hub, smtp)
                for size in (1, 19)
            )
        server.stop()
        yield Toured(server, small, large, list(recorder.statements.values()))


def _take_tour(server, site, recorder, size, admin, hub, smtp):
    publish_everything(site)
    tour = Tour(server, site, Account(server, site, size), recorder)
    web_api.read(tour)
    public.shares_and_pictures(tour)
    for speak in (apps.fever, apps.google_reader, apps.wallabag, apps.v1):
        speak(tour)
    public.websub(tour, hub)
    public.digests(tour, smtp)
    public.forms(tour, size)
    web_api.change(tour)
    web_api.delete(tour)
    web_api.sign_in_and_out(tour)
    _do_chores(server, recorder)
    # Retention takes each feed's read article. One feed goes on listing it, and another does not.
    site.publish("First of 0", "Later", path="/0")
    site.publish("Later", path="/1")
    server.skip(2 * DAY)
    # A round takes ten feeds of a host.
    for _ in range(2 + size // 5):
        _do_chores(server, recorder)
    tour.calls |= _do_chores(server, recorder)
    server.keep_house()
    with recorder.counting() as tour.calls["housekeeping: with nothing to do"]:
        server.keep_house()
    public.administration(tour, admin)
    tour.caller(admin, user_id=tour.web.user["id"])("DELETE /api/admin/users/{user_id}")
    return tour.calls


def _do_chores(server, recorder):
    """A round of all that a worker does. In the first ones there is work; in the last, none is left."""
    done = {}
    for chore in chores_of(server.features, server.settings.retention_days, server.now, is_alone=True):
        with recorder.counting() as done[chore.what]:
            server.run(chore.run())
    return done
