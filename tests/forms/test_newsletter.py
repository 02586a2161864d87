"""Sign-ups, their file, and the links that confirm and end them."""

import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from leafpost.domain.clock import HOUR, WEEK
from tests.support.client import eventually
from tests.support.forms import NO_MAIL, OWNER, form, forms_config
from tests.support.smtp import SmtpServer

BASE_URL = "https://post.example.org"
ANN, BOB, EVE = "ann@example.net", "bob@example.net", "eve@example.net"


class Newsletter:
    def __init__(self, server, folder):
        self.server, self.visitor = server, server.stranger()
        self.file = folder / "data" / "newsletter-news.jsonl"

    def sign_up(self, *addresses, **fields):
        for address in addresses:
            answer = self.visitor.post("/forms/news", json={"email": address, **fields})
            assert (answer.status_code, answer.json()) == (200, {"ok": True})

    def open(self, url, method="POST", **options):
        return self.visitor.request(method, url.removeprefix(BASE_URL), **options)

    @property
    def lines(self):
        return [json.loads(line) for line in self.file.read_bytes().splitlines()]

    @property
    def addresses(self):
        return [line["email"] for line in self.lines]

    @property
    def counts(self):
        """Subscribers, and notices to the owner."""
        counts = self.server.run(self.server.features.submissions.counts())["news"]
        return counts.subscribers, counts.waiting + counts.sent


@pytest.fixture
def start(start_server, tmp_path):
    def start(port=NO_MAIL, has_worker=False, **changes):
        config = forms_config(tmp_path, port, form("news", type="newsletter", **changes))
        return Newsletter(start_server(has_worker=has_worker, BASE_URL=BASE_URL, **config), tmp_path)

    return start


@pytest.fixture
def smtp():
    with SmtpServer() as running:
        yield running


def link_in(mail):
    return re.search(r"https://\S+", mail.text)[0]


def test_an_address_has_one_row(start):
    news = start()
    same = [ANN, "ANN@example.net", " Ann@EXAMPLE.NET "]

    news.sign_up(ANN, "zoë@bücher.de", "ZOE\u0308@xn--bcher-kva.de", "a@straße.de", "a@strasse.de")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(news.sign_up, 8 * [BOB] + same))

    assert news.addresses == [ANN, "zoë@bücher.de", "a@straße.de", "a@strasse.de", BOB]
    assert news.counts == (5, 5)


def test_the_file_is_private_and_grows_in_place(start):
    news = start()
    news.sign_up(ANN)
    before = news.file.stat()

    news.sign_up(BOB)

    assert (news.file.stat().st_ino, before.st_mode & 0o777) == (before.st_ino, 0o600)
    assert [list(line) for line in news.lines] == 2 * [["email", "created_at", "unsubscribe_url"]]


def test_the_file_is_mended(start):
    news = start()
    news.sign_up(ANN)
    news.file.unlink()
    news.sign_up(BOB)
    assert news.addresses == [ANN, BOB]

    news.file.write_bytes(news.file.read_bytes()[:-20])
    news.sign_up(EVE)
    assert news.addresses == [ANN, BOB, EVE]

    news.server.stop()
    whole = news.file.read_bytes()
    news.file.write_bytes(b"\0" * len(whole))
    with SmtpServer() as smtp:
        start(smtp.port, has_worker=True)
        eventually(lambda: news.file.read_bytes() == whole)


def test_a_file_that_cannot_be_written_loses_no_sign_up(start):
    news = start()
    eventually(news.file.exists)
    news.file.unlink()
    news.file.mkdir()
    news.sign_up(ANN)
    news.file.rmdir()

    news.sign_up(BOB)

    assert news.addresses == [ANN, BOB]


def test_two_servers_keep_one_file(start):
    one, other = start(), start()

    one.sign_up(ANN)
    other.sign_up(BOB)
    other.open(other.lines[0]["unsubscribe_url"])
    one.sign_up(EVE)

    assert one.addresses == [BOB, EVE]


def test_unsubscribing_takes_a_press_of_the_button(start):
    news = start()
    news.sign_up(ANN, BOB)
    url = news.lines[0]["unsubscribe_url"]

    assert '<form method="post">' in news.open(url, "GET").text
    assert [news.open(url[:-1], method).status_code for method in ("GET", "POST")] == [404, 404]
    assert news.open(url.replace("unsubscribe", "confirm")).status_code == 404
    assert news.addresses == [ANN, BOB]

    # As a browser sends it from a page with no referrer, and as a mail provider does.
    assert "You are unsubscribed" in news.open(url, headers={"Origin": "null"}).text
    assert news.open(url, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert news.addresses == [BOB]

    news.sign_up(ANN)
    news.open(url)
    assert news.addresses == [BOB, ANN]


def test_double_opt_in(start, smtp, caplog):
    caplog.set_level(logging.DEBUG, "leafpost")
    news = start(smtp.port, has_worker=True, confirm=True)

    news.sign_up(ANN, name="Pills", message="Pills at https://example.com", Pills="yes")
    news.sign_up(BOB)

    to_ann, to_bob = smtp.wait_for(2)
    assert (to_ann.rcpt_tos, to_ann["Subject"]) == ([ANN], "Confirm your subscription (news)")
    assert "Pills" not in str(to_ann.items()) + to_ann.text + to_ann.html
    assert link_in(to_ann).startswith(f"{BASE_URL}/lists/confirm?token=")
    assert f'href="{link_in(to_ann)}"' in to_ann.html
    assert news.open(link_in(to_ann), "GET").status_code == 200
    assert (news.addresses, news.counts) == ([], (0, 0))

    for mail in (to_bob, to_ann, to_ann):
        assert "You are subscribed" in news.open(link_in(mail)).text

    assert (news.addresses, news.counts) == ([ANN, BOB], (2, 2))
    assert [mail.rcpt_tos for mail in smtp.wait_for(4)[2:]] == [[OWNER], [OWNER]]
    news.open(news.lines[0]["unsubscribe_url"])
    assert (news.open(link_in(to_ann)).status_code, news.addresses) == (404, [BOB])
    logged = str([vars(record) for record in caplog.records if record.name.startswith("leafpost")])
    assert link_in(to_ann).partition("=")[2] not in logged


def test_an_address_is_asked_once_an_hour_and_three_times_in_all(start, smtp):
    news, asked = start(smtp.port, has_worker=True, confirm=True), []

    for hour in range(5):
        news.sign_up(ANN, ANN.upper(), f"after{hour}@example.net")
        eventually(
            lambda hour=hour: [f"after{hour}@example.net"] in [mail.rcpt_tos for mail in smtp.messages]
        )
        asked.append(sum(mail["To"].lower() == ANN for mail in smtp.messages))
        news.server.skip(HOUR)

    assert asked == [1, 2, 3, 3, 3]


def test_only_unconfirmed_addresses_expire(start, smtp):
    news = start(smtp.port, has_worker=True, confirm=True)
    news.sign_up(ANN, BOB)
    for_ann, for_bob = map(link_in, smtp.wait_for(2))
    news.open(for_ann)
    smtp.wait_for(3)

    news.server.skip(WEEK + 1)

    assert news.open(for_bob).status_code == 404
    news.server.keep_house()
    news.sign_up(ANN, BOB)
    again = smtp.wait_for(4)[3]
    assert (again.rcpt_tos, news.open(for_bob).status_code, news.addresses) == ([BOB], 404, [ANN])
    assert (news.open(link_in(again)).status_code, news.addresses) == (200, [ANN, BOB])
