"""Turning digests on, confirming the address, reading a sample and unsubscribing."""

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, heading
from tests.support.client import eventually
from tests.support.digests import DigestServer, link_in
from tests.support.smtp import SmtpServer

pytestmark = pytest.mark.browser


@pytest.fixture
def post(tmp_path):
    with SmtpServer() as smtp:
        server = DigestServer(tmp_path, smtp, has_worker=True)
        yield server
        server.stop()


def test_from_turning_it_on_to_unsubscribing(post, new_device, site):
    account = post.sign_in()
    account.subscribe(site.publish("Moss gardens"))
    username = account.user["username"]
    device = new_device(post.origin, username=username, locale="fr-FR", timezone_id="Europe/Paris")
    page = device.open("/settings/digests")

    page.get_by_text("Semaine", exact=True).click()
    page.get_by_label("Adresse e-mail").fill("lea@example.org")
    page.get_by_label("Jour d’envoi").select_option(label="samedi")
    page.get_by_label("Heure").select_option(label="09:00")
    button(page, "Enregistrer").click()
    expect(page.get_by_text("Lien de confirmation · Envoi réussi")).to_be_visible()
    button(device.open(link_in(post.smtp.wait_for(1)[0], "confirm")), "Confirmer mon adresse").click()
    eventually(lambda: account.data("/api/digest")["next_at"])
    page.reload()
    expect(page.get_by_text("La prochaine sélection est prévue")).to_contain_text("09:00")

    button(page, "Envoyer un exemple").click()
    expect(page.get_by_text("Exemple · Envoi réussi")).to_be_visible()
    sample = post.smtp.wait_for(2)[1]
    letter = device.context.new_page()
    letter.set_content(sample.html)
    expect(letter.get_by_role("link", name="Moss gardens")).to_be_visible()

    abroad = new_device(post.origin, username=username, timezone_id="Asia/Tokyo")
    abroad.open()
    followed = {"time_zone": "Asia/Tokyo", "language": "en", "hour": 9, "weekday": 5}
    eventually(lambda: account.data("/api/digest")["settings"].items() >= followed.items())

    leaving = device.open(link_in(sample, "unsubscribe"))
    button(leaving, "Se désabonner").click()
    expect(heading(leaving, "Votre désabonnement est enregistré")).to_be_visible()
    assert account.data("/api/digest")["frequency"] == "never"


def test_it_says_what_is_missing(phone):
    page = phone.open("/settings/digests")

    expect(page.get_by_role("alert")).to_contain_text("This server has no account for sending mail")
    expect(page.get_by_text("Your account has no e-mail address yet.")).to_be_visible()
