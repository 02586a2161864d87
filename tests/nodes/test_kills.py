"""Two web nodes and two workers under load, while each process and each server is killed in turn."""

import time
from collections import defaultdict
from contextlib import ExitStack
from email.utils import formatdate

import psycopg

from tests.support.client import PASSWORD, eventually
from tests.support.commands import leafpost
from tests.support.digests import set_frequency, smtp_config
from tests.support.nats import NatsServer
from tests.support.nodes import WorkerProcess, together
from tests.support.postgresql import OwnPostgresql, needs_own_postgresql
from tests.support.servers import Process
from tests.support.site import Site, item
from tests.support.smtp import SmtpServer
from tests.support.valkey import ValkeyServer
from tests.support.witness import Witness, repeating


class Publisher:
    def __init__(self, site):
        self._site = site
        self._items, self.titles = [], []
        self.url = self.post()

    def post(self):
        self.titles.append(f"Post {len(self.titles)} of {self._site.origin}")
        self._items.append(item(self.titles[-1], extra=f"<pubDate>{formatdate(usegmt=True)}</pubDate>"))
        return self._site.publish(*self._items)


def sql(postgresql, statement, *values):
    with psycopg.connect(postgresql.url) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


def join(node, name, publishers):
    # An administrator, whose address needs no confirming.
    arguments = ("user", "add", name, "--password-stdin", "--admin")
    assert leafpost(node.environment, *arguments, stdin=PASSWORD)[0] == 0
    client = node.sign_in(name)
    for publisher in publishers:
        client.subscribe(publisher.url, full_text="never")
    return client


@needs_own_postgresql
def test_nothing_is_lost_or_doubled(tmp_path, site):
    with ExitStack() as stack:
        run = stack.enter_context
        postgresql, smtp = run(OwnPostgresql()), run(SmtpServer())
        nats, valkey = run(NatsServer(tmp_path / "nats")), run(ValkeyServer(tmp_path / "valkey"))
        settings = smtp_config(tmp_path, smtp) | {
            "DATABASE_URL": postgresql.url,
            "NATS_URL": nats.url,
            "VALKEY_URL": valkey.url,
            "KEYSET": leafpost({"DATA_DIR": str(tmp_path / "keys")}, "keys", "new")[1],
            "POLL_MIN_INTERVAL": "1s",
            "PARSER_PROCESSES": "1",
            "RATE_LIMITER_ENABLED": "true",
        }
        web = [Process(tmp_path / f"web{n}", "--no-worker", **settings) for n in (1, 2)]
        workers = [WorkerProcess(tmp_path / f"worker{n}", **settings) for n in (1, 2)]
        run(together(*web, *workers))
        publishers = [Publisher(run(Site())) for _ in range(3)]
        readers = [join(node, f"reader{n}", publishers) for n, node in enumerate(web)]
        # Those two may have read everything at any moment, and an empty digest is not sent.
        absent = [join(node, f"absent{n}", publishers) for n, node in enumerate(web)]
        for client in absent:
            client.email = f"{client.user['username']}@example.org"
            set_frequency(client, "daily")
        witnesses = [
            Witness(reader, [node.origin for node in web], site, seed) for seed, reader in enumerate(readers)
        ]

        def carry_on():
            for witness in witnesses:
                witness.wait_for_writes(10)

        with repeating(*((each.act, 0.03) for each in witnesses), *((each.post, 0.4) for each in publishers)):
            carry_on()
            # A worker looks for due digests as it starts, so each restart could send them again.
            sql(postgresql, "UPDATE digest_states SET due_at = %s", int(time.time()))
            for part in (workers[0], web[0], nats, workers[1], valkey, web[1], postgresql):
                part.kill()
                if part is not postgresql:
                    carry_on()
                part.start()
                carry_on()

        published = sorted(title for publisher in publishers for title in publisher.titles)
        for witness in witnesses:

            def delivered(witness=witness):
                articles = witness.everything("/api/articles")
                return sorted(article["title"] for article in articles if article["title"].startswith("Post"))

            eventually(lambda: len(delivered()) >= len(published), 90)
            assert delivered() == published
            witness.check()

        eventually(lambda: not sql(postgresql, "SELECT 1 FROM outbox WHERE status = 'waiting'"), 60)
        digests = defaultdict(set)
        for mail in smtp.messages:
            digests[mail["To"]].add(mail["Message-ID"])
        assert {to: len(keys) for to, keys in digests.items()} == {client.email: 1 for client in absent}

        stored = {key for (key,) in sql(postgresql, "SELECT id FROM events")}
        eventually(lambda: stored <= {int(each.headers["Leafpost-Revision"]) for each in nats.messages()}, 60)
        assert all(node.process.poll() is None for node in (*web, *workers))
