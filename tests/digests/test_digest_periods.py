"""One digest a period."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from leafpost.domain.clock import DAY, HOUR
from leafpost.schema.digests import digest_letters
from tests.support.digests import DigestServer, delivery_of, set_frequency, titles_in
from tests.support.moving import imported
from tests.support.smtp import SmtpServer


def arrive(client, site, *titles):
    client.subscribe(site.publish(*titles, path=f"/{titles[0]}"))


def test_it_comes_at_the_local_hour_and_once(post, site):
    post.skip_to("2040-01-03T12:00Z")
    reader = post.reader("weekly", hour=18, weekday=4, time_zone="America/New_York")
    arrive(reader, site, "One")
    assert reader.data("/api/digest")["next_at"] == "2040-01-06T23:00:00Z"

    post.skip_to("2040-01-06T22:58Z")
    assert post.deliver(reader) == []
    post.skip_to("2040-01-06T23:00Z")
    assert [titles_in(mail) for mail in post.deliver(reader)] == [["One"]]
    arrive(reader, site, "Two")
    assert post.deliver(reader) == []
    assert reader.data("/api/digest")["next_at"] == "2040-01-13T23:00:00Z"


@pytest.mark.parametrize("change", ["later-hour", "other-zone", "off-and-on", "clock-back"])
def test_no_change_brings_a_second_one_that_day(post, site, change):
    reader = post.reader(hour=7)
    arrive(reader, site, "One")
    assert len(post.next_digest(reader)) == 1
    arrive(reader, site, "Two")

    if change == "clock-back":
        post.skip(-2 * HOUR)
    elif change == "off-and-on":
        set_frequency(reader, "never")
        set_frequency(reader, "daily")
    else:
        reader.data(
            "/api/digest", "PATCH", {"hour": 20} if change == "later-hour" else {"time_zone": "Etc/GMT+9"}
        )

    for _ in range(4):
        post.skip(4 * HOUR)
        assert post.deliver(reader) == []
    assert [titles_in(mail) for mail in post.next_digest(reader)] == [["Two"]]


def test_a_clock_that_was_a_year_ahead_does_not_stop_them_for_a_year(post, site):
    reader = post.reader()
    arrive(reader, site, "One")
    post.skip(365 * DAY)
    assert len(post.deliver(reader)) == 1

    post.skip(-365 * DAY)
    arrive(reader, site, "Two")
    post.queue()
    post.skip(DAY)

    assert [titles_in(mail) for mail in post.deliver(reader)] == [["Two"]]


def test_several_workers_and_a_restart_send_one(database_url, tmp_path, site):
    with SmtpServer() as smtp:
        first, second = (DigestServer(tmp_path, smtp, DATABASE_URL=database_url) for _ in range(2))
        reader = first.reader()
        arrive(reader, site, *(f"Story{n}" for n in range(30)))

        async def rounds(server):
            await asyncio.gather(*(server.features.digest_scheduling.queue_due() for _ in range(3)))

        for server in (first, second):
            server.skip(DAY)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda server: server.run(rounds(server)), (first, second)))
        first.stop()
        second.stop()
        third = DigestServer(tmp_path, smtp, DATABASE_URL=database_url)
        third.skip(DAY)
        again = third.sign_in(reader.user["username"])
        again.email = reader.email

        mails = third.deliver(again)
        letters = third.query(select(digest_letters))
        third.stop()

    assert (len(mails), len(letters)) == (1, 1)


def test_an_outage_shows_its_error_and_ends_in_one_digest_with_everything(post, site):
    reader = post.reader()
    arrive(reader, site, "One")
    post.smtp.reply("DATA", "421 Closed for today")
    assert post.next_digest(reader) == []
    failed = delivery_of(reader)
    assert (failed["status"], failed["error"]) == (
        "waiting",
        "The mail server answered 421: Closed for today",
    )

    arrive(reader, site, "Two")

    assert [sorted(titles_in(mail)) for mail in post.next_digest(reader)] == [["One", "Two"]]
    assert delivery_of(reader)["status"] == "sent"


@pytest.mark.parametrize("when", ["before-it-is-due", "while-it-waits"])
def test_nothing_goes_to_one_who_should_get_none(post, site, when):
    # The witness is last in the outbox, so the others have had their turn when its mail has come.
    readers = stopped, banned, deleted, witness = [post.reader() for _ in range(4)]
    for client in readers:
        arrive(client, site, "One")
    post.come_due(witness)
    if when == "while-it-waits":
        post.queue()

    set_frequency(stopped, "never")
    post.run(post.features.users.set_banned(banned.user["id"], True))
    post.run(post.features.erasure.erase(deleted.user["id"]))

    post.deliver(witness)
    mailed = [sum(client.email in mail.rcpt_tos for mail in post.smtp.messages) for client in readers]
    assert mailed == [0, 0, 0, 1]


def test_the_settings_move_with_the_full_export(post):
    settings = {
        "hour": 21,
        "weekday": 5,
        "time_zone": "Asia/Tokyo",
        "follows_device": False,
        "language": "fr",
    }
    old, new = post.reader("monthly", **settings), post.sign_in()

    assert imported(new, old.get("/api/exports/full").content)["status"] == "done"

    status = new.data("/api/digest")
    assert (status["email"], status["frequency"], status["settings"]) == (old.email, "monthly", settings)
    new.email = old.email
    assert [mail["Subject"] for mail in post.deliver(new)] == [
        "Confirmez votre adresse pour les sélections de Leafpost"
    ]
