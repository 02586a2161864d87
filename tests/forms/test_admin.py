"""What administrators see of the forms."""

import csv
import io

import pytest

from tests.support.client import eventually, problem
from tests.support.forms import CONTACT, NO_MAIL, ORIGIN, OWNER, form, forms_config
from tests.support.smtp import SmtpServer

SUBMISSIONS = "/api/admin/submissions"


@pytest.fixture
def open_admin(start_server, tmp_path):
    def start(*forms, smtp=NO_MAIL, **options):
        server = start_server(**forms_config(tmp_path, smtp, *forms), **options)
        return server.sign_in(server.add_user(is_admin=True))

    return start


def submit(client, name, /, **fields):
    assert client.post(f"/forms/{name}", json=fields).json() == {"ok": True}


def listed(admin, **filters):
    return admin.data(SUBMISSIONS, **filters)["submissions"]


def rows_of(answer):
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    assert answer.headers["content-disposition"].startswith("attachment")
    return list(csv.reader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))


def test_the_forms_with_their_counts_and_snippets(open_admin):
    admin = open_admin(form(honeypot_field='a"b'), form("newsletter"), BASE_URL="http://forms.example.org/")
    submit(admin, "contact", **CONTACT)
    submit(admin, "newsletter", email="ann@example.net")

    contact, newsletter = admin.data("/api/admin/forms")

    snippet = contact["setup"].pop("snippet")
    url = "http://forms.example.org/forms/contact"
    assert contact == {
        "name": "contact",
        "counts": {"sent": 0, "waiting": 1, "refused": 0, "subscribers": 0},
        "setup": {"type": "contact", "url": url, "to": [OWNER], "allowed_origins": [ORIGIN]},
    }
    assert snippet.startswith(f'<form action="{url}" method="post"')
    assert [name for name in (*CONTACT, "a&quot;b") if f'name="{name}"' not in snippet] == []
    assert newsletter["counts"]["subscribers"] == 1


def test_pages_and_filters(open_admin):
    admin = open_admin()
    submit(admin, "contact", **CONTACT)
    for number in range(51):
        submit(admin, "feedback", message=str(number))

    first = admin.data(SUBMISSIONS, form="feedback", status="waiting")
    last = admin.data(SUBMISSIONS, form="feedback", before_id=first["next_before_id"])

    messages = [each["fields"]["message"] for each in first["submissions"] + last["submissions"]]
    assert (messages, last["next_before_id"]) == ([str(number) for number in range(50, -1, -1)], None)
    assert [each["fields"] for each in listed(admin, form="contact")] == [CONTACT]
    assert listed(admin, status="sent") == listed(admin, form="none") == []
    assert problem(admin.get(SUBMISSIONS, params={"status": "lost"})) == (422, "VALIDATION_ERROR", "status")


def test_a_refused_message_is_shown_and_can_be_retried(open_admin):
    with SmtpServer() as smtp:
        smtp.reply("DATA", "554 Looks like spam")
        admin = open_admin(smtp=smtp.port, has_worker=True)
        submit(admin, "contact", **CONTACT)
        (refused,) = eventually(lambda: listed(admin, status="refused"))
        assert (refused["attempts"], refused["next_attempt_at"]) == (1, None)
        assert "Looks like spam" in refused["error"]

        retried = admin.data(f"{SUBMISSIONS}/{refused['id']}/retry", "POST")

        assert (retried["status"], retried["error"]) == ("waiting", None)
        eventually(lambda: listed(admin, status="sent"))
        assert [mail.rcpt_tos for mail in smtp.messages] == [[OWNER]]


def test_a_deleted_submission_is_not_sent(open_admin):
    with SmtpServer() as smtp:
        admin = open_admin(smtp=smtp.port)
        for message in ("Spam", "Kept"):
            submit(admin, "feedback", message=message)
        spam = f"{SUBMISSIONS}/{listed(admin)[1]['id']}"

        assert admin.delete(spam).status_code == 204

        assert problem(admin.delete(spam)) == (404, "SUBMISSION_NOT_FOUND")
        assert problem(admin.post(f"{spam}/retry")) == (404, "SUBMISSION_NOT_FOUND")
        open_admin(smtp=smtp.port, has_worker=True)
        eventually(lambda: [each["status"] for each in listed(admin)] == ["sent"])
        assert ["Kept" in mail.text for mail in smtp.messages] == [True]


def test_a_form_that_left_the_settings_keeps_its_submissions(open_admin):
    submit(open_admin(), "feedback", message="Hello")
    admin = open_admin(form())

    forms = admin.data("/api/admin/forms")

    assert [(each["name"], bool(each["setup"])) for each in forms] == [("contact", True), ("feedback", False)]
    assert problem(admin.post(f"{SUBMISSIONS}/{listed(admin)[0]['id']}/retry")) == (409, "CONFLICT")
    assert rows_of(admin.get(f"{SUBMISSIONS}/export?form=feedback"))[1][4] == "Hello"
    assert problem(admin.get(f"{SUBMISSIONS}/export?form=none")) == (404, "NOT_FOUND")


def test_no_exported_cell_is_a_formula(open_admin):
    admin = open_admin()
    submit(admin, "generic", **{"=A1": "+1", " @a": "\t-2", "\0-b": "\0=3", "message": 'é, "b"\nc'})
    submit(admin, "newsletter", email="=1+1@example.org")

    header, row = rows_of(admin.get(f"{SUBMISSIONS}/export?form=generic"))
    _, subscriber = rows_of(admin.get("/api/admin/subscribers/export?form=newsletter"))

    assert header == [
        "id",
        "form",
        "received_at",
        "delivery",
        "message",
        "'=A1",
        "'@a",
        "'-b",
        "other_fields",
    ]
    assert row[3:] == ["waiting", 'é, "b"\nc', "'+1", "'-2", "'=3", ""]
    assert subscriber[0] == "'=1+1@example.org"


def test_visitors_cannot_take_over_the_columns(open_admin):
    admin = open_admin()
    submit(admin, "generic", message="Hello", delivery="sent", late="a")
    submit(admin, "generic", **{f"field{number}": "a" for number in range(100)})

    header, _, row = rows_of(admin.get(f"{SUBMISSIONS}/export"))

    assert len(header) == len(set(header)) == 106
    assert (row[3:5], row[-1]) == (["waiting", "Hello"], '{"delivery":"sent","late":"a"}')


def test_only_administrators_get_in(start_server, tmp_path):
    server = start_server(**forms_config(tmp_path, NO_MAIL))
    admin, reader = server.sign_in(server.add_user(is_admin=True)), server.sign_in(server.add_user())
    submit(reader, "contact", **CONTACT)
    (submission,) = listed(admin)

    assert problem(reader.delete(f"{SUBMISSIONS}/{submission['id']}")) == (403, "FORBIDDEN")
    assert listed(admin) == [submission]


def test_no_odd_value_is_a_server_error(open_admin):
    admin = open_admin()
    for odd in ("\0", "", -1, 2**63):
        for path in (SUBMISSIONS, f"{SUBMISSIONS}/export", "/api/admin/subscribers/export"):
            for name in ("form", "status", "before_id"):
                assert admin.get(path, params={name: odd}).status_code < 500, (path, name, odd)
    for key in ("0", "x", 2**63 - 1, 2**63):
        assert admin.delete(f"{SUBMISSIONS}/{key}").status_code == 404
        assert admin.post(f"{SUBMISSIONS}/{key}/retry").status_code == 404
