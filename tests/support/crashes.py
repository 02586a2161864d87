"""Kills a server again and again under every kind of write, and then holds it to what it acknowledged."""

import json
import random
import smtplib
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count

import httpx
from sqlalchemy import select, update

from leafpost.schema import metadata
from leafpost.schema.infra import jobs
from tests.support.client import Client, eventually
from tests.support.forms import form, forms_config
from tests.support.instances import Instance
from tests.support.newsletters import DOMAIN, letter, new_address, send
from tests.support.servers import Process, free_port
from tests.support.site import Site, item
from tests.support.smtp import SmtpServer
from tests.support.witness import Witness, repeating

_PAGES_OF_AN_IMPORT = 8
_LONGEST_LIFE_SECONDS = 0.8
_KILLED_WHILE_STARTING = 0.15


class Outsiders:
    """What reaches a reader without a click: feeds' items, imported files, newsletters and forms."""

    def __init__(self, client, site, mail_port):
        self._client, self._site, self._mail_port = client, site, mail_port
        self._visitor = Client(client.base_url)
        self._address = new_address(client)["address"]
        self._numbers = count()
        self._items = [item("Post")]
        self._feed = client.subscribe(site.publish(*self._items), full_text="never")
        self.posts, self.imported, self.newsletters, self.forms = ["Post"], [], [], []

    @property
    def acts(self):
        return [(self._publish, 0.2), (self._import, 0.3), (self._send_newsletter, 0.1), (self._submit, 0.05)]

    def refresh(self):
        with suppress(httpx.TransportError):
            return self._client.post(f"/api/feeds/{self._feed['id']}/refresh").is_success

    def _publish(self):
        self.posts.append(f"Post {next(self._numbers)}")
        self._items.append(item(self.posts[-1]))
        self._site.publish(*self._items)
        self.refresh()

    def _import(self):
        titles = [f"Imported {next(self._numbers)}" for _ in range(_PAGES_OF_AN_IMPORT)]
        entries = [
            {
                "url": self._site.url(f"/{title.split()[1]}"),
                "title": title,
                "content": f"<p>{title}.</p>",
                "is_archived": 0,
                "is_starred": 0,
            }
            for title in titles
        ]
        with suppress(httpx.TransportError):
            answer = self._client.post("/api/imports", files={"file": ("pages.json", json.dumps(entries))})
            assert answer.status_code == 202, answer.text
            self.imported += titles

    def _send_newsletter(self):
        subject = f"Newsletter {next(self._numbers)}"
        with suppress(OSError, smtplib.SMTPException):
            if send(self._mail_port, self._address, letter(subject)) == 250:
                self.newsletters.append(subject)

    def _submit(self):
        name = f"visitor{next(self._numbers)}"
        with suppress(httpx.TransportError):
            assert self._visitor.post("/forms/generic", json={"name": name}).status_code == 200
            self.forms.append(name)


def survive(kills, seed, folder, database_url):
    """Raises if anything was lost or doubled. Gives the numbers of what was acknowledged."""
    chance, mail_port = random.Random(seed), free_port()
    with ExitStack() as stack:
        site, smtp = stack.enter_context(Site()), stack.enter_context(SmtpServer())
        settings = forms_config(folder, smtp.port, form("generic")) | {
            "DATABASE_URL": database_url,
            "NEWSLETTER_DOMAIN": DOMAIN,
            "NEWSLETTER_SMTP_PORT": str(mail_port),
            "PARSER_PROCESSES": "1",
        }
        server = stack.enter_context(Process(folder / "data", **settings))
        client = server.sign_in(server.add_user("reader"))
        outsiders, witness = Outsiders(client, site, mail_port), Witness(client, [server.origin], site, seed)
        with repeating((witness.act, 0.01), *outsiders.acts):
            for _ in range(kills):
                witness.wait_for_writes(3)
                time.sleep(chance.uniform(0, _LONGEST_LIFE_SECONDS))
                server.kill()
                if chance.random() < _KILLED_WHILE_STARTING:
                    server.launch()
                    time.sleep(chance.uniform(0, _LONGEST_LIFE_SECONDS))
                    server.kill()
                server.start()
        server.kill()
        instance = Instance(folder / "data", database_url)
        _let_leases_run_out(instance)
        server.start()
        _check(instance, witness, outsiders, smtp)
        instance.succeed("doctor", "--no-repair")
    return {
        "marks, saves and highlights": witness.acknowledged,
        "feed items": len(outsiders.posts),
        "imported pages": len(outsiders.imported),
        "newsletters": len(outsiders.newsletters),
        "forms": len(outsiders.forms),
    }


def _let_leases_run_out(instance):
    for table in metadata.tables.values():
        if "lease_until" in table.c:
            instance.execute(update(table).values(lease_until=0))


def _check(instance, witness, outsiders, smtp):
    eventually(outsiders.refresh)
    expected = [*outsiders.posts, *outsiders.imported, *outsiders.newsletters]

    def titles():
        return Counter(article["title"] for article in witness.everything("/api/articles"))

    def is_importing():
        return instance.write(
            lambda connection: connection.first(select(jobs).where(jobs.c.status == "running"))
        )

    def unmailed():
        return set(outsiders.forms) - {mail["Subject"].split()[3] for mail in list(smtp.messages)}

    with suppress(AssertionError):  # What is still missing is named below.
        eventually(lambda: not is_importing() and not unmailed(), 300)
    stored = titles()
    assert {title: stored[title] for title in expected if stored[title] != 1} == {}
    assert unmailed() == set()
    # A message that was sent again after a kill has its first id, by which mail programs drop it.
    assert len({mail["Message-ID"] for mail in smtp.messages}) == len(
        {mail["Subject"] for mail in smtp.messages}
    )
    witness.check()
