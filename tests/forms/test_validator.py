import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.forms import as_fields, validate
from tests.support.forms import CONTACT

TYPES = ("contact", "feedback", "newsletter", "generic")


def faulty(fields, form_type):
    return [problem.field for problem in validate(fields, form_type)]


@pytest.mark.parametrize(
    ("form_type", "fields", "faults"),
    [
        pytest.param("contact", CONTACT, [], id="contact"),
        pytest.param("contact", {}, ["name", "email", "message"], id="every-fault-at-once"),
        pytest.param("contact", CONTACT | {"name": " \n", "message": None}, ["name", "message"], id="blank"),
        pytest.param("contact", CONTACT | {"message": "\0"}, ["message"], id="only-controls"),
        pytest.param("contact", CONTACT | {"name": 7, "message": ["a"]}, ["name", "message"], id="not-text"),
        pytest.param("contact", CONTACT | {"name": "a" * 200, "service": "a" * 100}, [], id="longest"),
        pytest.param("contact", CONTACT | {"name": "a" * 201}, ["name"], id="long-name"),
        pytest.param("contact", CONTACT | {"service": "a" * 101}, ["service"], id="long-service"),
        pytest.param(
            "contact", {"Name": "李", "E-Mail": "a@example.org", "MESSAGE": "好"}, [], id="spellings"
        ),
        pytest.param("feedback", {"message": "Hi", "email": ""}, [], id="feedback"),
        pytest.param("feedback", {"email": "a@example.org"}, ["message"], id="no-message"),
        pytest.param("feedback", {"Message": {"a": 1}}, ["message"], id="not-text-in-another-spelling"),
        pytest.param("feedback", {"message": "Hi", "email": "a"}, ["email"], id="optional-but-wrong"),
        pytest.param("newsletter", {"email": "a@example.org"}, [], id="newsletter"),
        pytest.param("newsletter", {"email": "", "_replyto": "a@example.org"}, [], id="replyto"),
        pytest.param("newsletter", {"name": "Ann"}, ["email"], id="no-address"),
        pytest.param("generic", {"seats": 0, "email": "none"}, [], id="generic"),
        pytest.param("generic", {"a": ""}, ["form"], id="nothing-filled-in"),
        pytest.param("generic", dict.fromkeys(map(str, range(100)), "a"), [], id="most-fields"),
        pytest.param("generic", dict.fromkeys(map(str, range(101)), "a"), ["form"], id="too-many-fields"),
        pytest.param("generic", {"a": json.loads("[" * 32 + "]" * 32)}, [], id="deepest"),
        pytest.param("generic", {"a": {"b": json.loads("[" * 32 + "]" * 32)}}, ["form"], id="too-deep"),
    ],
)
def test_what_each_type_needs(form_type, fields, faults):
    assert faulty(fields, form_type) == faults


@pytest.mark.parametrize(
    "address",
    ["o'neil+news@example.co.uk", " Ann@Example.ORG ", "jörg@bücher.de", "用户@例子.广告", "अजय@डाटा.भारत"],
)
def test_addresses_in_any_script(address):
    assert faulty({"email": address}, "newsletter") == []


@pytest.mark.parametrize(
    "address",
    [
        "ann",
        "ann@",
        "ann@example",
        "ann@example..org",
        "ann@example.org, bob@example.org",
        "ann@example.org\r\nBcc: bob@example.org",
        "Ann <ann@example.org>",
        "=?utf-8?q?a=0A?=@example.org",
        pytest.param("a" * 250 + "@example.org", id="long"),
    ],
)
def test_what_is_not_one_address(address):
    assert faulty({"email": address}, "newsletter") == ["email"]


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"a": " x\r\ny\rz\0 ", "b": "", "c": None}, {"a": "x\ny\nz"}),
        ({"a": 0, "b": False, "c": {"d": [1]}}, {"a": "0", "b": "false", "c": '{"d":[1]}'}),
        ({"toppings": ["ham", " ", "egg"]}, {"toppings": "ham, egg"}),
        ({"Your\n  town": "Oslo", "Your town": "Bergen"}, {"Your town": "Oslo, Bergen"}),
        ({"_replyto": "b", "email": "a"}, {"_replyto": "b", "email": "a"}),
        ({"Email": "a", "EMAIL": "b"}, {"email": "a", "EMAIL": "b"}),
    ],
)
def test_fields_become_text(fields, kept):
    assert as_fields(fields) == kept


TEXT = st.text(st.characters() | st.sampled_from("\0\r\n \ud800@,"), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
NAMES = st.sampled_from(["name", "email", "message", "service", "Email", " email", "_replyto"]) | TEXT
SUBMISSIONS = st.dictionaries(NAMES, TEXT | VALUES | st.just("ann@example.org"), max_size=6)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(SUBMISSIONS, st.sampled_from(TYPES))
def test_what_passes_is_clean_text_that_passes_again(submission, form_type):
    fields = as_fields(submission)

    assert as_fields(fields) == fields
    for name, value in fields.items():
        assert value == value.strip() != ""
        assert b"\n" not in name.encode()
        assert not set(b"\0\r") & set((name + value).encode())
    if not faulty(submission, form_type):
        assert faulty(fields, form_type) == []
        assert form_type == "generic" or fields.get("email", "@").count("@") == 1


def test_it_imports_on_its_own():
    script = (
        "import sys; from leafpost.formats.forms import validate; "
        "print(validate({'email': 'a@example.org'}, 'newsletter'), "
        "{'litestar', 'sqlalchemy', 'leafpost.infra', 'leafpost.config'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] set()\n"
