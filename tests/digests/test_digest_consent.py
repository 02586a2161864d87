"""Confirming, unsubscribing, samples, and what the settings screen is told."""

import pytest

from leafpost.domain.clock import DAY, HOUR
from tests.support.client import problem
from tests.support.digests import BASE_URL, delivery_of, link_in, set_frequency, titles_in

ONE_CLICK = {"List-Unsubscribe": "One-Click"}


def confirmed(post, site):
    reader = post.reader(is_admin=False)
    reader.subscribe(site.publish("One"))
    (asking,) = post.deliver(reader)
    assert post.stranger().post(link_in(asking, "confirm")).status_code == 200
    return reader


def test_a_stranger_gets_one_question_and_nothing_that_the_user_wrote(post, site):
    reader = post.reader(is_admin=False)
    reader.subscribe(site.publish("Buy pills"))

    (asking,) = post.deliver(reader)
    assert "Confirm my address" in post.stranger().get(link_in(asking, "confirm")).text
    post.skip(8 * DAY)

    assert post.deliver(reader) == []
    assert [word for word in ("pills", reader.user["username"]) if word in asking.text + asking.html] == []
    assert problem(reader.post("/api/digest/sample")) == (409, "EMAIL_NOT_CONFIRMED")
    assert post.stranger().post(link_in(asking, "confirm")).status_code == 404


def test_an_address_is_asked_three_times_a_day_whoever_asks(post):
    first = post.reader(is_admin=False)
    first.data("/api/digest/confirmation", "POST")
    post.reader(is_admin=False, email=first.email.upper())

    late = post.reader(is_admin=False, email=first.email)

    assert late.data("/api/digest")["confirmation"] == "needed"
    assert problem(late.post("/api/digest/confirmation")) == (429, "TOO_MANY_ATTEMPTS")
    post.skip(DAY)
    assert late.data("/api/digest/confirmation", "POST")["confirmation"] == "asked"


def test_a_user_asks_three_addresses_a_day(post):
    reader, states = post.reader("never", is_admin=False), []
    for number in range(4):
        reader.email = f"stranger{number}@example.org"
        set_frequency(reader, "daily")
        states.append(reader.data("/api/digest")["confirmation"])

    assert states == ["asked", "asked", "asked", "needed"]


def test_a_confirmation_holds_for_its_own_address_only(post, site):
    reader = confirmed(post, site)
    link = link_in(post.smtp.messages[-1], "confirm")
    post.come_due(reader)
    post.queue()

    reader.email = "someone.else@example.org"
    set_frequency(reader, "daily")

    assert post.stranger().post(link).status_code == 404
    assert [mail["Subject"] for mail in post.deliver(reader)] == ["Confirm your address for Leafpost digests"]


@pytest.mark.parametrize(
    "body",
    [{"data": ONE_CLICK}, {"files": {"List-Unsubscribe": (None, "One-Click")}}],
    ids=["form", "multipart"],
)
def test_one_post_unsubscribes_and_a_get_does_not(post, site, body):
    reader, scanner = confirmed(post, site), post.stranger()
    (mail,) = post.next_digest(reader)
    link = link_in(mail, "unsubscribe")
    assert mail["List-Unsubscribe"] == f"<{BASE_URL}{link}>"
    assert mail["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"

    assert "Stop the digests?" in scanner.get(link).text
    assert reader.data("/api/digest")["frequency"] == "daily"
    assert [scanner.post(link, **body).status_code for _ in range(2)] == [200, 200]

    status = reader.data("/api/digest")
    assert (status["frequency"], status["confirmation"], status["next_at"]) == ("never", "needed", None)


def test_a_wrong_link_does_nothing(post, site):
    reader, other = confirmed(post, site), post.reader()
    asking = link_in(post.smtp.messages[-1], "confirm")
    link = link_in(post.next_digest(reader)[0], "unsubscribe")
    wrong = [
        link.replace(f"={reader.user['id']}.", f"={other.user['id']}."),
        asking.replace("confirm", "unsubscribe"),
        link[:-12],
        *(f"/digests/unsubscribe?token={token}" for token in ("", "1.é", "9" * 30 + ".x", "%00")),
    ]

    assert {post.stranger().post(address).status_code for address in wrong} == {404}
    assert [client.data("/api/digest")["frequency"] for client in (reader, other)] == ["daily", "daily"]


def test_a_sample_uses_up_nothing_and_is_limited(post, site):
    reader = post.reader("weekly")
    assert reader.post("/api/digest/sample").status_code == 202
    assert "You have nothing unread" in post.deliver(reader)[0].text
    reader.subscribe(site.publish("One"))

    statuses = [reader.post("/api/digest/sample").status_code for _ in range(3)]

    assert statuses == [202, 202, 429]
    assert [titles_in(mail) for mail in post.deliver(reader)] == [["One"], ["One"]]
    assert [titles_in(mail) for mail in post.next_digest(reader)] == [["One"]]
    post.skip(HOUR)
    assert reader.post("/api/digest/sample").status_code == 202


def test_a_refusal_is_shown(post):
    reader = post.reader("never")
    post.smtp.reply("RCPT", "550 No such mailbox")

    reader.post("/api/digest/sample")

    assert post.deliver(reader) == []
    last = delivery_of(reader)
    assert (last["status"], last["error"]) == ("refused", "The mail server answered 550: No such mailbox")


def test_what_is_missing_is_named(post, client):
    assert problem(post.sign_in().post("/api/digest/sample")) == (409, "EMAIL_NOT_SET")
    client.email = "a@example.org"
    set_frequency(client, "daily")

    status = client.data("/api/digest")

    assert (status["has_smtp"], status["next_at"], status["last_delivery"]) == (False, None, None)
    assert problem(client.post("/api/digest/sample")) == (409, "SMTP_NOT_SET")


def test_a_wrong_setting_is_refused(client):
    zones = ({"time_zone": zone} for zone in ("Mars/Base", "Europe", "../x"))
    before = client.data("/api/digest")

    for change in ({"hour": 24}, {"weekday": 7}, {"language": "de"}, *zones):
        assert client.patch("/api/digest", json=change).status_code == 422, change

    assert client.data("/api/digest") == before
