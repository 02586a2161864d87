"""What comes and goes by mail or by push: forms, newsletters, digests and notifications."""

import random
import re
import smtplib
import ssl
from html import unescape
from urllib.parse import urlsplit

import trustme

from bench.harness.calls import exactly, ids_of, some
from bench.harness.rows import row
from bench.harness.run import Run
from bench.rows.organising import named
from tests.support import dovecot
from tests.support.client import eventually
from tests.support.forms import CONTACT, ORIGIN
from tests.support.newsletters import illustrated, letter, new_address, picture, smtp
from tests.support.newsletters import send as send_mail
from tests.support.notices import DESTINATIONS
from tests.support.push import PushReceiver
from tests.support.servers import free_port
from tests.support.site import Site


def _links(run: Run, path: str, least: int) -> list[str]:
    """The queries of the links to `path`, once so many have been mailed."""

    def found() -> list[str]:
        texts = (f"{mail.text} {mail['List-Unsubscribe']}" for mail in list(run.server.smtp.messages))
        queries = [link[1] for text in texts if (link := re.search(rf"{path}\?([^\s>]+)", text))]
        return queries if len(queries) >= least else []

    return eventually(found, 120)


@row()
def forms(run: Run) -> None:
    visitor, taken = run.calls(run.server.stranger(headers={"Origin": ORIGIN})), {"ok": True}
    visitor("POST /forms/contact", taken, each=range(100), json=CONTACT)
    visitor(
        "POST /forms/contact", "Thank you", how="a plain form", data=CONTACT, headers={"Accept": "text/html"}
    )
    visitor("POST /forms/newsletter", taken, each=range(10), json=lambda n: {"email": f"fan{n}@example.net"})
    visitor("POST /lists/confirm", "subscribed", each=_links(run, "/lists/confirm", 10), params=lambda q: q)
    run.api("GET /api/admin/forms", exactly(2))
    page, *_ = run.api("GET /api/admin/submissions", {"submissions": exactly(50)})
    run.api("GET /api/admin/submissions/export", CONTACT["email"])
    listed, *_ = run.api("GET /api/admin/subscribers/export", "fan0@", params={"form": "newsletter"})
    leaving = re.findall(r"/lists/unsubscribe\?(token=\w+)", listed)
    visitor("POST /lists/unsubscribe", "unsubscribed", each=leaving, params=lambda q: q)
    run.command("forms list", says="Hello")
    run.command("forms export", says=CONTACT["email"])
    run.api("DELETE /api/admin/submissions/{}", None, each=ids_of(page["submissions"]))

    run.server.await_none("outbox WHERE status = 'waiting'")
    run.server.smtp.reply("RCPT", "550 No such user")
    run.server.stranger().post("/forms/contact", json=CONTACT, headers={"Origin": ORIGIN}).raise_for_status()
    refused = eventually(lambda: run.web.data("/api/admin/submissions", status="refused")["submissions"])
    run.api(
        "POST /api/admin/submissions/{}/retry",
        {"status": lambda status: status != "refused"},
        each=ids_of(refused),
    )


def _sender(kind: str) -> str:
    return f"By {kind} <{kind}@example.com>"


def _letters(run: Run, kind: str) -> list[bytes]:
    chance = random.Random(kind)
    return [letter(f"Issue {n}", run.world.prose.body(chance), _sender(kind)) for n in range(40)]


@row(spoils=True)
def newsletters(run: Run) -> None:
    ports = {"SMTP": free_port(), "LMTP": free_port()}
    run.server.restart(**{f"NEWSLETTER_{kind}_PORT": str(port) for kind, port in ports.items()})
    made = run.api("POST /api/newsletters/addresses", {"address": "@"}, each=range(10), json=named("New"))
    run.api(
        "PATCH /api/newsletters/addresses/{}", {"name": "Renamed"}, each=ids_of(made), json=named("Renamed")
    )
    for kind, port in ports.items():
        letters, before = _letters(run, kind), run.counts()["all"]

        def send(raw: bytes, kind: str = kind, port: int = port) -> bool:
            with smtp(port, getattr(smtplib, kind)) as session:
                return not session.sendmail("bounces@example.com", made[0]["address"], raw)

        run.each(f"a newsletter by {kind}", send, letters)
        assert run.counts()["all"] == before + len(letters)
    assert send_mail(ports["SMTP"], made[0]["address"], illustrated(picture(), sender=_sender("SMTP"))) == 250
    newest = run.apps.reader.post("/stream/items/contents", data={"i": run.apps.ids(n=1)})
    query = unescape(re.search(r'/pictures/image\?([^"\\]+)', newest.text)[1])
    run.public("GET /pictures/image", b"PNG", params=query)
    run.api("GET /api/newsletters", {"addresses": exactly(len(made))})
    senders, *_ = run.api("GET /api/newsletters/senders", exactly(2))
    run.web.data("/api/feeds/unsubscribe", "POST", {"ids": [sender["feed_id"] for sender in senders]})
    run.api("POST /api/newsletters/senders/{}/follow", {"feed_id": some}, each=ids_of(senders))
    run.api("DELETE /api/newsletters/addresses/{}", None, each=ids_of(made))


@row(spoils=True)
def leaving_newsletters(run: Run) -> None:
    authority, tls, port = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), free_port()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted := str(run.server.folder / "authority.pem"))
    run.server.restart(NEWSLETTER_SMTP_PORT=str(port), SSL_CERT_FILE=trusted)
    address = new_address(run.web)["address"]
    with Site("127.0.0.1", tls) as site:
        site["/leave"] = "Farewell"
        way_out = {"List_Unsubscribe": f"<{site.url('/leave')}>"}
        way_out["List_Unsubscribe_Post"] = "List-Unsubscribe=One-Click"
        for number in range(10):
            assert send_mail(port, address, letter(sender=_sender(f"list{number}"), **way_out)) == 250
        senders = ids_of(run.web.data("/api/newsletters/senders"))
        run.api("POST /api/newsletters/senders/{}/unsubscribe", {"unsubscribed_at": some}, each=senders)


@row(spoils=True)
def mailboxes(run: Run) -> None:
    assert dovecot.PROGRAM, "This row needs Dovecot."
    with dovecot.Dovecot() as imap:
        run.server.restart(SSL_CERT_FILE=imap.authority)
        account, path, before = imap.new_account(), "/api/newsletters/mailboxes", run.counts()["all"]
        account.add(*(letters := _letters(run, "IMAP")))
        with run.job("40 newsletters by IMAP"):
            key = run.web.data(path, "POST", account.settings)["id"]
            run.web.post(f"{path}/{key}/check")  # Or else the worker would begin some seconds later.
            eventually(lambda: run.counts()["all"] == before + len(letters))
        run.server.await_quiet()
        run.api(f"POST {path}/{{}}/check", {"error": None}, each=[key] * 5)
        run.api(f"PUT {path}/{{}}", {"id": key}, each=[key] * 5, json=account.settings)
        run.api(f"DELETE {path}/{{}}", None, each=[key])


@row()
def digests(run: Run) -> None:
    profile = {"email": "reader@example.org", "recommendation_email_frequency": "daily"}
    run.api("PATCH /api/settings/profile", {"user": {"email": profile["email"]}}, json=profile)
    run.api("PATCH /api/digest", {"settings": {"hour": 8}}, json={"hour": 8})
    run.api("GET /api/digest", {"frequency": "daily"})
    run.api("POST /api/digest/sample", {"last_delivery": some}, each=[1])
    run.public("POST /digests/unsubscribe", "<h1", params=_links(run, "/digests/unsubscribe", 1)[0])
    assert run.web.data("/api/digest")["frequency"] == "never"
    other = run.newcomer("digested")
    other.data("/api/settings/profile", "PATCH", profile | {"email": "digested@example.org"})
    run.calls(other)("POST /api/digest/confirmation", {"confirmation": "asked"}, each=[1])


@row()
def notifications(run: Run) -> None:
    site, feeds = run.world.site, run.feed_ids()[:20]
    site["/hook"] = "{}"
    hook = {"kind": "webhook", "name": "Hook", "url": site.url("/hook")}
    ids = ids_of(
        run.api(f"POST {DESTINATIONS}", {"host": urlsplit(site.origin).hostname}, each=range(10), json=hook)
    )
    run.api(f"GET {DESTINATIONS}", exactly(len(ids)))
    run.api(f"PATCH {DESTINATIONS}/{{}}", {"name": "Renamed"}, each=ids, json=named("Renamed"))
    run.api(f"POST {DESTINATIONS}/{{}}/test", None, each=ids)
    run.api("GET /api/notifications/push-key", {"public_key": some})
    browser = {"name": "Browser", **PushReceiver(site).subscription}
    run.api("PUT /api/notifications/browser", {"is_this_browser": True}, json=browser)
    run.api("PUT /api/notifications/feeds/{}", None, each=feeds)
    run.api("GET /api/notifications/feeds", exactly(len(feeds)))
    run.api("DELETE /api/notifications/feeds/{}", None, each=feeds)
    run.api(f"DELETE {DESTINATIONS}/{{}}", None, each=ids_of(run.web.data(DESTINATIONS)))
    assert not run.web.data(DESTINATIONS)
