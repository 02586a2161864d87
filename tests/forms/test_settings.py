from pathlib import Path

import pytest

from leafpost.config import load_settings
from leafpost.domain.errors import SetupError
from tests.support.forms import account, form, forms_config


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda smtp, *forms, **environment: load_settings(
        environment=forms_config(Path(), smtp, *forms) | environment
    )


def refusal(load, *arguments):
    with pytest.raises(SetupError) as raised:
        load(*arguments)
    return raised.value.message.replace(" in forms.toml", "")


def test_the_public_file(shared):
    contact, news = load_settings(str(shared / "cases" / "forms.toml"), {}).forms

    assert (contact.path, contact.recipients) == ("/forms/contact", ["owner@example.org"])
    assert (contact.redirect, contact.account.sender) == ("https://example.org/thanks", "site@example.org")
    assert (news.type, news.account.sender) == ("newsletter", "news@example.org")


def test_the_defaults(load):
    smtp = {"host": "127.0.0.1", "user": "site@example.org", "password": "secret"}

    (loaded,) = load(smtp, form(rate_limit_per_hour=None, allowed_origins=None)).forms

    assert (loaded.rate_limit_per_hour, loaded.honeypot_field, loaded.confirm) == (10, "website", False)
    assert (loaded.account.security, loaded.account.dialled_port) == ("starttls", 587)
    assert (loaded.account.from_header, loaded.allowed_origins) == ("site@example.org", ())
    assert "secret" not in repr(loaded)


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("path", " /contact/\n", "/contact"),
        ("name", "Cafe\u0301\n", "Café"),
        ("name", "संपर्क (Q&A)", "संपर्क (Q&A)"),
        ("to", ["Ann <ann@example.org>", "root@localhost "], ("Ann <ann@example.org>", "root@localhost")),
        ("allowed_origins", ["HTTPS://Example.org:443/", "*"], ("https://example.org", "*")),
        ("allowed_origins", ["http://bücher.de:81"], ("http://xn--bcher-kva.de:81",)),
        ("allowed_origins", ["http://[::1]:8080"], ("http://[::1]:8080",)),
        ("redirect", "https://example.org/é?a=%20#b", "https://example.org/%C3%A9?a=%20#b"),
        ("redirect", "", ""),
        ("rate_limit_per_hour", "${GIVEN}", 5),
    ],
)
def test_values_as_people_type_them(load, key, typed, value):
    assert getattr(load(25, form() | {key: typed}, GIVEN="5\r").forms[0], key) == value


@pytest.mark.parametrize("password", ["a\"b'c\\d", " two words ", "$HOME $$ $", "${", "é#=\n"])
def test_a_password_survives(load, password):
    assert load(account(25, user="ann", password=password)).smtp.password == password
    given = password + "${OTHER}"
    assert load(account(25, user="ann", password="${GIVEN}"), GIVEN=given).smtp.password == given


ORIGINS = 'allowed_origins must be a list like ["https://example.org"], with no paths.'
TO = "to must be an e-mail address, or a list of them."
RATE = "rate_limit_per_hour must be a whole number, 1 or more."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"allowed_origin": []}, "allowed_origin is not a setting. Did you mean allowed_origins?"),
        ({"base_url": "x"}, "base_url belongs at the top of the file, above the first [table]."),
        ({"TO": "bob@example.org"}, "TO is set twice."),
        ({"type": "contatc"}, "type must be one of contact, feedback, newsletter, generic."),
        ({"to": None}, "to is missing."),
        ({"to": "ann"}, TO),
        ({"to": []}, TO),
        ({"to": "ann@example.org, bob@example.org"}, TO),
        ({"to": "ann@example.org\nBcc: bob@example.org"}, TO),
        ({"to": "${UNSET}"}, "to uses ${UNSET}, which is not set."),
        ({"name": "../a"}, "name must be 1 to 64 characters, with no slash."),
        ({"name": "Generic"}, "name repeats Generic, which another form has."),
        ({"path": "/forms/generic/"}, "path repeats /forms/generic, which another form has."),
        ({"path": "contact"}, "path must be like /forms/contact."),
        ({"path": "/"}, "path must be like /forms/contact."),
        ({"path": "/forms/{id:int}"}, "path must be like /forms/contact."),
        ({"allowed_origins": "https://example.org"}, ORIGINS),
        ({"allowed_origins": ["example.org"]}, ORIGINS),
        ({"allowed_origins": ["https://example.org/contact"]}, ORIGINS),
        ({"allowed_origins": ["https://*.example.org"]}, ORIGINS),
        ({"allowed_origins": ["https://é..org"]}, "allowed_origins holds a host name that is not valid."),
        ({"rate_limit_per_hour": "10"}, RATE),
        ({"rate_limit_per_hour": 0}, RATE),
        ({"rate_limit_per_hour": 10**400}, RATE),
        ({"redirect": "/thanks"}, "redirect must be like https://example.org/thanks."),
        ({"owner": 1}, "owner must be text in quotes."),
        ({"confirm": "yes"}, "confirm must be true or false."),
        ({"confirm": True}, "confirm is only for the type newsletter."),
        (
            {"type": "newsletter", "confirm": True},
            "confirm needs BASE_URL, this server's address, for the link in the mail.",
        ),
        (
            {"honeypot_field": "E-mail"},
            "honeypot_field names a field that people fill in, so their messages would be dropped.",
        ),
        ({"smtp": "default"}, "smtp must be a table."),
        ({"smtp": account("587")}, "smtp.port must be a number from 1 to 65535."),
    ],
)
def test_a_wrong_form_names_its_key(load, changes, message):
    assert refusal(load, 25, form("generic"), form() | changes) == f"forms[1].{message}"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pasword": "secret"}, "pasword is not a setting. Did you mean password?"),
        ({"host": None}, "host is missing."),
        ({"host": "smtp://ann:secret@mail"}, "host must be a host name, with no scheme."),
        ({"security": "ssl"}, "security must be one of starttls, tls, none."),
        ({"user": "ann"}, "password is needed, since user is set."),
        ({"password": "secret"}, "user is needed, since password is set."),
        ({"user": "ann", "password": 1234}, "password must be text in quotes."),
        ({"user": "ann", "password": "${UNSET}"}, "password uses ${UNSET}, which is not set."),
        ({"sender": None}, "from must be one e-mail address. It may be left out only if user is one."),
    ],
)
def test_a_wrong_account_names_its_key(load, changes, message):
    assert refusal(load, account(25, **changes)) == f"smtp.{message}"


def test_a_form_needs_an_account(load):
    assert refusal(load, None, form()) == "forms[0].smtp is missing, and there is no [smtp] table either."
    assert load(None, form(smtp=account(26))).forms[0].account.port == 26


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[forms]", "forms must be written [[forms]], with two pairs of brackets."),
        ("[[form]]", "form is not a setting. Did you mean forms?"),
        ("[[smtp]]", "smtp must be a table."),
        ("forms = [1]", "forms[0] must be a table."),
    ],
)
def test_wrong_brackets(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    Path("forms.toml").write_text(content)

    assert refusal(load_settings, "forms.toml", {}) == message
