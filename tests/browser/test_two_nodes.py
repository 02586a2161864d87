from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.devices import expect_read, source
from tests.support.client import eventually
from tests.support.nats import NatsServer
from tests.support.servers import Process

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_a_mark_on_one_node_shows_live_on_another(new_device, database_url, site, tmp_path):
    with NatsServer(tmp_path / "nats") as nats:
        settings = {"DATABASE_URL": database_url, "NATS_URL": nats.url}
        with (
            Process(tmp_path / "first", "--no-worker", **settings) as first,
            Process(tmp_path / "second", "--no-worker", **settings) as second,
            closing(second.sign_in(first.add_user("ada"))) as phone,
        ):
            phone.subscribe(site.publish("One", "Two", "Three"), full_text="never")
            page = new_device(first.origin, username="ada").open()
            expect(source(page, "Unread")).to_have_text("Unread 3")

            for title, then in [("One", nats.wipe), ("Two", nats.start), ("Three", page.close)]:
                phone.mark(title, is_read=True)
                expect_read(page, title)
                then()

            eventually(
                lambda: sum(".articles.marked." in message.subject for message in nats.messages()) == 3
            )
