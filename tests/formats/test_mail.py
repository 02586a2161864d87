"""A message's head, its parts, and its plain text."""

import base64
import tracemalloc
from email.message import EmailMessage
from email.policy import SMTP

from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.bodies import unpack_body
from leafpost.formats.html.stored import text_of
from leafpost.formats.mail.model import MailFile, Unsubscribe
from tests.formats.mails import HEAD, PICTURE, PICTURE_URL, multipart, part, png, read, shown
from tests.formats.tables import cases

TEXT, HTML = part("text/plain", "Plain"), part("text/html", "<b>Rich</b>")
RICH = "<p><strong>Rich</strong></p>"
QUOTED = "Content-Transfer-Encoding: quoted-printable"
BASE64 = "Content-Transfer-Encoding: base64"
PDF = part(
    "application/pdf", b"%PDF" * 600, "Content-Disposition: attachment; filename*=utf-8''%3C%C3%A9%3E.pdf"
)
WITH_PICTURE = multipart(
    "related", part("text/html", 'Hi\n<img src="cid:A%40b">'), part("image/png", PICTURE, "Content-ID: <a@b>")
)


def test_the_head():
    mail = read(
        HEAD + "Message-ID: <A1@b>\nList-ID: A <b> list <News.Example.org>\nContent-Language: fr\n\nHi"
    )

    assert (mail.list_id, mail.unsubscribe) == ("news.example.org", None)
    article = mail.article
    assert (article.title, article.author, article.language, article.url) == ("Issue 1", "Ada", "fr", None)
    assert article.keys.published_at == 1_709_283_600


@cases(
    ("field", "address", "name"),
    {
        "bare": ("From: Ada@Example.org", "ada@example.org", ""),
        "quoted": (r'From: "Lovelace, \"Ada\"" <a@b.c>', "a@b.c", 'Lovelace, "Ada"'),
        "unquoted-comma": ("From: Smith, Jones & Co. <a@b.c>", "a@b.c", "Smith, Jones & Co."),
        "comment": ("From: a@b.c (Ada)", "a@b.c", "Ada"),
        "name-like-an-address": ('From: "<bank@x.y>" <a@b.c>', "a@b.c", "<bank@x.y>"),
        "encoded": ("From: =?iso-8859-1?Q?Zo=EB?=\n <a@b.c>", "a@b.c", "Zoë"),
        "raw-utf-8": ("FROM: Zoë <zoë@b.c>", "zoë@b.c", "Zoë"),
        "raw-latin-1": ("From: Ren\udce9 <a@b.c>", "a@b.c", "René"),
        "two": ("From: A <a@b.c>, D <d@e.f>", "a@b.c", "A"),
        "only-a-sender": ("Sender: <a@b.c>", "a@b.c", ""),
        "nobody": ("From: Mailer <>", "", "Mailer"),
    },
)
def test_the_sender(field, address, name):
    mail = read(f"{field}\n\nHi")

    assert (mail.sender_address, mail.sender_name) == (address, name)


@cases(
    ("message", "title"),
    {
        "letter-split-between-words": ("Subject: =?utf-8?Q?Caf=C3?=\n =?utf-8?Q?=A9?= open\n\n", "Café open"),
        "unknown-character-set": ("Subject: =?x-odd?Q?Hello?=\n\n", "Hello"),
        "raw-latin-1": (b"Subject: Caf\xe9 cr\xe8me\n\n", "Café crème"),
        "raw-latin-1-last-letter": (b"Subject: Un caf\xe9\n\n", "Un café"),
        "raw-cyrillic": ("Subject: Новости этой недели\n\n".encode("cp1251"), "Новости этой недели"),
        "markup-stays-text": ("Subject: <b>1</b> &amp; 2\n\n", "<b>1</b> &amp; 2"),
        "encoded-line-break": ("Subject: =?utf-8?Q?a=0D=0A=00b?=\n\n", "a b"),
        "first-words": ("From: a@b.c\n\nHello there", "Hello there"),
        "only-a-sender": ("From: a@b.c", "a@b.c"),
        "nothing": ("", "✉"),
        "from-an-mbox": ("From a@b.c Fri Mar  1\nSubject: Hi\n\n", "Hi"),
        "after-a-broken-line": ("X-Odd: one\ntwo three\nSubject: Hi\n\n", "Hi"),
    },
)
def test_the_title(message, title):
    assert read(message).article.title == title


@cases(
    ("value", "is_posted", "expected"),
    {
        "both": (
            "<mailto:u@b.c?subject=x>, <https://b.c/u>",
            True,
            ("https://b.c/u", True, "mailto:u@b.c?subject=x"),
        ),
        "folded": ("<https://b.c/u?a=1,\n 2>", False, ("https://b.c/u?a=1,2", False, None)),
        "no-brackets": ("https://b.c/u", False, ("https://b.c/u", False, None)),
        "encoded": ("=?us-ascii?Q?=3Chttps://b.c/u=3E?=", False, ("https://b.c/u", False, None)),
        "one-click-needs-a-page": ("<MAILTO:u@b.c>", True, (None, False, "mailto:u@b.c")),
        "one-click-needs-https": ("<http://b.c/u>", True, ("http://b.c/u", False, None)),
        "script": ("<javascript:alert(1)>", True, None),
    },
)
def test_unsubscribing(value, is_posted, expected):
    post = "List-Unsubscribe-Post: List-Unsubscribe=One-Click\n" * is_posted

    assert read(f"List-Unsubscribe: {value}\n{post}\n").unsubscribe == (expected and Unsubscribe(*expected))


@cases(
    ("body", "html"),
    {
        "empty": ("\n", ""),
        "html-before-text": (multipart("alternative", HTML, TEXT, part("text/x-amp-html", "AMP")), RICH),
        "blank-html": (multipart("alternative", TEXT, part("text/html", "<p>&nbsp;")), "<p>Plain</p>"),
        "footer-of-a-list": (
            multipart("mixed", multipart("alternative", TEXT, HTML), TEXT),
            f"{RICH}<p>Plain</p>",
        ),
        "attachment": (multipart("mixed", HTML, PDF), f"{RICH}<hr><p>📎 &lt;é&gt;.pdf (2 KiB)</p>"),
        "only-an-attachment": (part("application/zip", b"PK"), "<p>📎 attachment (1 KiB)</p>"),
        "signed": (multipart("signed", HTML, part("application/pgp-signature", "x")), RICH),
        "forwarded": (
            part("message/rfc822", HEAD + HTML),
            f"<hr><p><strong>Issue 1</strong><br>Ada ada@example.org</p>{RICH}",
        ),
        "cut-short": (multipart("mixed", HTML).removesuffix("--mixed--\n"), RICH),
        "wrong-boundary": (multipart("mixed", HTML).replace('"mixed"', "other"), RICH),
        "no-boundary": (multipart("mixed", HTML).replace('; boundary="mixed"', ""), RICH),
        "no-parts": (part("multipart/mixed; boundary=x", "Hello"), "<p>Hello</p>"),
        "no-blank-line": ("Hello there", "<p>Hello there</p>"),
        "html-called-text": ("\n<html><b>Rich</b>", RICH),
        "quoted-printable": (part("text/plain", "Caf=C3= \n=A9 1=2", QUOTED), "<p>Café 1=2</p>"),
        "base64-cut-short": (part("text/plain", "SGVsbG8gd", BASE64), "<p>Hello</p>"),
        "base64-padded-twice": (part("text/plain", "SGk=\nIQ==", BASE64), "<p>Hi!</p>"),
        "base64-with-a-footer": (
            part("text/plain", "SGkK\n-- \nA list", BASE64),
            "<p>Hi<br>--<br>A list</p>",
        ),
        "not-base64": (part("text/plain", "Hello there", BASE64), "<p>Hello there</p>"),
        "latin-1": (part('text/plain; charset="ISO-8859-1"', b"\x93Caf\xe9\x94"), "<p>“Café”</p>"),
        "undeclared-latin-1": (part("text/plain", b"Caf\xe9 cr\xe8me"), "<p>Café crème</p>"),
        "latin-1-called-ascii": (part("text/plain; charset=us-ascii", b"Un caf\xe9 ?"), "<p>Un café ?</p>"),
        "japanese": (part("text/plain; charset=iso-2022-jp", "日本".encode("iso2022_jp")), "<p>日本</p>"),
        "utf-8-called-ascii": (part("text/plain; charset=us-ascii", "Café"), "<p>Café</p>"),
        "unknown-character-set": (part("text/plain; charset=x-odd", "Café"), "<p>Café</p>"),
        "codec-that-is-no-character-set": (part("text/plain; charset=hex", "Café"), "<p>Café</p>"),
        "character-set-in-the-html": (part("text/html", b"<meta charset=latin1>\xe9"), "<p>é</p>"),
    },
)
def test_parts(body, html):
    assert shown(HEAD + body) == html
    assert shown((HEAD + body).replace("\n", "\r\n")) == html


def link(url, text=None):
    return f'<a href="{url}">{text or url}</a>'


LONG = "This line was wrapped by the mailer because it was too long for"


@cases(
    ("parameters", "text", "html"),
    {
        "paragraphs": ("", "Hi,\n\n\nBest <b>,\nAda", "<p>Hi,</p><p>Best &lt;b&gt;,<br>Ada</p>"),
        "unwrapped": ("", f"{LONG}\none line.\nAda", f"<p>{LONG} one line.<br>Ada</p>"),
        "list": ("", f"- {LONG}\n- Two", f"<p>- {LONG}<br>- Two</p>"),
        "heading-and-rule": ("", "News\n====\n\n-----", "<h2>News</h2><hr>"),
        "columns": ("", "Tea     2\nCoffee   3", "<pre>Tea     2\nCoffee   3</pre>"),
        "quotes": (
            "",
            "> a\n> > b\nc",
            "<blockquote><p>a</p><blockquote><p>b</p></blockquote></blockquote><p>c</p>",
        ),
        "flowed": ("; format=flowed", "a \n >b\n-- \nc", "<p>a &gt;b<br>--<br>c</p>"),
        "flowed-quote": ("; Format=Flowed", "> a \n> b \nc", "<blockquote><p>a b</p></blockquote><p>c</p>"),
        "flowed-link": (
            "; format=flowed; delsp=yes",
            "https://b.c/lo \nng",
            f"<p>{link('https://b.c/long')}</p>",
        ),
        "confirmation": (
            "",
            "Go to https://b.c/?t=a.&copy=1&utm_id=%2F-_.",
            f"<p>Go to {link('https://b.c/?t=a.&amp;copy=1&amp;utm_id=%2F-_')}.</p>",
        ),
        "brackets": ("", "(https://b.c/a_(b)).", f"<p>({link('https://b.c/a_(b)')}).</p>"),
        "enclosed-and-folded": ("", "<https://b.c/a\nb.>", f"<p>{link('https://b.c/ab.')}</p>"),
        "www": ("", "www.b.c, too", f"<p>{link('https://www.b.c', 'www.b.c')}, too</p>"),
    },
)
def test_plain_text(parameters, text, html):
    assert shown(HEAD + part(f"text/plain{parameters}", text)) == html


def data_url(image):
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


@cases(
    ("body", "html", "is_kept"),
    {
        "cid": (WITH_PICTURE, '<p>Hi <img src="@" alt=""></p>', True),
        "data": (
            part("text/html", f'<img src="{data_url(PICTURE)}" alt=A>'),
            '<p><img src="@" alt="A"></p>',
            True,
        ),
        "attached": (
            multipart("mixed", TEXT, part("application/octet-stream; name=a.png", PICTURE)),
            '<p>Plain</p><p><img src="@" alt="a.png"></p>',
            True,
        ),
        "hidden": (WITH_PICTURE.replace("<img", "<img hidden"), "<p>Hi</p>", False),
        "one-pixel": (part("text/html", f'Hi<img src="{data_url(png(1))}">'), "<p>Hi</p>", False),
        "missing": (part("text/html", '<img src="cid:x" alt="A map">'), "<p>A map</p>", False),
        "another-mail's": (part("text/html", f'Hi<img src="{PICTURE_URL}">'), "<p>Hi</p>", False),
    },
)
def test_inline_images(body, html, is_kept):
    assert shown(HEAD + body) == html.replace("@", PICTURE_URL)
    assert read(HEAD + body).files == [MailFile(PICTURE_URL, "image/png", PICTURE)] * is_kept


@cases(
    ("declared", "data", "name", "kind"),
    {
        "pdf": ('a/b; name="Été 1.pdf"', b"%PDF-1.7", "%C3%89t%C3%A9%201.pdf", "application/pdf"),
        "nameless": ("text/calendar", b"BEGIN", "attachment.ics", "application/octet-stream"),
        "no-image": ("image/png; name=a.png", b"<html>", "a.png", "application/octet-stream"),
        "path": ('a/b; name="../a/b"', b"1", "_a_b", "application/octet-stream"),
    },
)
def test_attachments_are_kept_and_linked_to(declared, data, name, kind):
    mail = read(HEAD + multipart("mixed", TEXT, part(declared, data)))

    [file] = mail.files
    assert (file.url.rpartition("/")[2], file.content_type, file.data) == (name, kind, data)
    assert f'href="{file.url}"' in unpack_body(mail.article.body)


FIRST = f"Message-ID: <1@b>\n{HEAD}{WITH_PICTURE}"
UNDATED = "Message-ID: <1@b>\nFrom: a@b.c\n\nHi"


@cases(
    ("first", "second", "is_same"),
    {
        "another-route": (FIRST, f"Received: by x;\n 1 Mar\nDelivered-To: c@d\n{FIRST}", True),
        "other-line-ends": (FIRST, FIRST.replace("\n", "\r\n") + "\r\n", True),
        "message-id-added-on-the-way": (FIRST, HEAD + WITH_PICTURE, True),
        "encoded-on-the-way": (
            HEAD + part("text/plain", "é\n"),
            HEAD + part("text/plain", "=C3=A9", QUOTED),
            True,
        ),
        "another-text": (FIRST, FIRST.replace("Hi", "Ho"), False),
        "another-subject": (FIRST, FIRST.replace("Issue 1", "Issue 2"), False),
        "another-day": (FIRST, FIRST.replace("Fri, 01", "Sat, 02"), False),
        "another-sender": (FIRST, FIRST.replace("ada@", "bob@"), False),
        "another-attachment": (HEAD + part("a/b", b"1"), HEAD + part("a/b", b"2"), False),
        "undated-with-another-id": (UNDATED, UNDATED.replace("<1@", "<2@"), False),
    },
)
def test_the_fingerprint(first, second, is_same):
    one, other = read(first), read(second)

    assert (one.fingerprint == other.fingerprint) is is_same
    assert (one.article.keys.url == other.article.keys.url) is is_same


@cases(
    "body",
    {
        "deep": "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2_000))
        + "\nEnd",
        "forwarded-again-and-again": "Content-Type: message/rfc822\n\n" * 2_000 + "\nEnd",
        "many-parts": multipart("mixed", *[TEXT] * 1_500, "\nEnd"),
        "deep-html": part("text/html", "<table><tr><td>" * 2_000 + "End"),
        "crowded-tag": part("text/html", f"<p {' '.join(f'a{n}=1' for n in range(2_000))}>End</p>"),
    },
)
def test_text_past_a_limit_is_still_there(body):
    assert "End" in shown(HEAD + body)


@cases(
    ("media_type", "text"),
    {
        "long-text": ("text/plain", "Start " + "x" * 2**21),
        "long-html": ("text/html", "<p>Start " + "x" * 2**21),
        "many-tags": ("text/html", "<p>Start " + "<i>" * 100_000),
    },
)
def test_a_text_too_large_to_lay_out_is_also_attached_whole(media_type, text):
    mail = read(HEAD + part(media_type, text))

    assert mail.article.summary.startswith("Start")
    assert [file.data for file in mail.files] == [text.encode()]


def test_embedded_images_do_not_count_as_text():
    large = PICTURE + bytes(2**21)

    mail = read(HEAD + part("text/html", f'<img src="{data_url(large)}">End'))

    assert ([file.data for file in mail.files], mail.article.summary) == ([large], "End")


def test_nesting_does_not_multiply_memory():
    raw = b"Content-Type: message/rfc822\n\n" * 19 + b"Content-Type: a/b\n\n" + bytes(2**21)
    read(raw)
    tracemalloc.start()
    try:
        read(raw)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 3 * len(raw)


_WORDS = st.lists(st.text("abé日<&=.😀", min_size=1, max_size=30).map("x{}".format), min_size=1, max_size=20)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(_WORDS.map(" ".join), st.sampled_from(["base64", "quoted-printable", "8bit"]))
def test_what_the_standard_library_writes_is_read_back(text, encoding):
    message = EmailMessage(SMTP)
    message["Subject"] = text[:40]
    message.set_content(text, cte=encoding)
    message.add_attachment(PICTURE, "image", "png")

    mail = read(message.as_bytes())

    assert mail.article.title == text[:40].strip()
    assert text_of(unpack_body(mail.article.body)) == text
    assert [file.data for file in mail.files] == [PICTURE]


_DAMAGE = [
    *"\0\n\r\"'<>;=*(\\\udcff",
    "",
    "=?",
    "?=",
    "*0*=",
    "=?idna?b?/w?=",
    "; charset=",
    "; charset=utf-16",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(_DAMAGE)), max_size=8))
def test_a_damaged_message_still_gives_an_article(changes):
    message = f"List-Unsubscribe: <https://b.c>\n{HEAD}{multipart('mixed', WITH_PICTURE, TEXT, PDF[:140])}"
    for share, length, text in changes:
        place = int(share * len(message))
        message = message[:place] + text + message[place + length :]

    mail = read(message)

    assert mail.article.title
    for text in (mail.article.title, mail.sender_name, mail.sender_address, unpack_body(mail.article.body)):
        assert b"\0" not in text.encode()
