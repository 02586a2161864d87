"""Icons and images for apps, which fetch them without signing in."""

import base64
import html
import re

import httpx

from tests.support.apps import Apps
from tests.support.shelves import ODD_VALUES
from tests.support.site import PNG, item


def signed_up(server, site):
    apps = Apps(server, server.sign_in())
    site["/a.png"] = site["/b.png"] = site["/favicon.ico"] = PNG
    apps.web.subscribe(site.publish(item("A", '<img src="/a.png?w=1&amp;h=2">')))
    return apps


def image_addresses(apps):
    bodies = [
        apps.reader.get("/stream/contents").json()["items"][0]["summary"]["content"],
        apps.fever("items")["items"][0]["html"],
    ]
    return {html.unescape(re.search(r'src="([^"]*)"', body)[1]) for body in bodies}


def test_an_icon_needs_its_signature_and_no_sign_in(start_server, site):
    server = start_server()
    apps, app = signed_up(server, site), server.stranger()
    server.run(server.features.icons.fetch_due())

    address = httpx.URL(apps.reader.get("/subscription/list").json()["subscriptions"][0]["iconUrl"])

    assert str(address).startswith(server.origin + "/pictures/icon?")
    assert (app.get(address).content, app.get(address).headers["Content-Type"]) == (PNG, "image/png")
    for name in ("url", "signature"):
        for value in ODD_VALUES:
            answer = app.get(f"{address.copy_remove_param(name)}&{name}={value}")
            assert (answer.status_code, answer.text) == (404, "There is no such image."), value[:30]
    fever = apps.fever("feeds&favicons")
    data = "image/png;base64," + base64.b64encode(PNG).decode()
    assert fever["favicons"] == [{"id": fever["feeds"][0]["favicon_id"], "data": data}]


def test_images_are_the_publishers_by_default(server, site):
    assert image_addresses(signed_up(server, site)) == {site.url("/a.png?w=1&h=2")}


def test_images_go_by_the_proxy_when_the_operator_asks(start_server, site):
    server = start_server(PROXY_IMAGES_FOR_APPS="true")
    apps, app = signed_up(server, site), server.stranger()

    (address,) = map(httpx.URL, image_addresses(apps))

    assert str(address).startswith(server.origin + "/pictures/image?")
    assert (app.get(address).content, len(site.requests("/a.png?w=1&h=2"))) == (PNG, 1)
    changed = [
        address.copy_set_param("url", site.url("/b.png")),
        address.copy_set_param("user", apps.web.user["id"] + 1),
        address.copy_remove_param("signature"),
        address.copy_with(path="/pictures/icon"),
        start_server().origin + address.raw_path.decode(),  # The setting was turned off again.
    ]
    assert [app.get(each).status_code for each in changed] == [404] * 5
    assert site.requests("/b.png") == []
    for value in ODD_VALUES:
        assert app.get(f"{address.copy_remove_param('user')}&user={value}").status_code in (404, 422)


def test_addresses_begin_with_the_base_url(start_server, site, other_site):
    server = start_server(PROXY_IMAGES_FOR_APPS="true", BASE_URL=other_site.origin)

    (address,) = image_addresses(signed_up(server, site))

    assert address.startswith(other_site.origin + "/pictures/image?")
