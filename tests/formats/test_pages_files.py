import gzip
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from leafpost.cli.inspect import inspect
from leafpost.formats.pages.model import Page, UnreadablePageError
from leafpost.formats.pages.read import read_document

URL = "https://paper.example/files/low%20tide.png?size=2"


def pdf(lines, info="", trailer="", pages=1):
    """With no cross-reference table, which readers rebuild."""
    stream = "BT /F 10 Tf 12 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{'3 0 R ' * pages}]/Count {pages}>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        f"<<{info}>>",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 5 0 R{trailer}>>\n%%EOF".encode()


LINES = [
    "On tides",
    "The tide comes in twice a day along this",
    "coast, and the people here set their time-",
    "pieces by it.",
    "Nobody recalls that the <harbour> froze in",
    "any year.",
]
CONTENT = (
    "<p>On tides</p><p>The tide comes in twice a day along this coast, and the people here set their "
    "timepieces by it.</p><p>Nobody recalls that the &lt;harbour&gt; froze in any year.</p>"
)
INFO = "/Title(Tides)/Author(Ann)/CreationDate(D:20240503020000+02'00')"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(pdf(LINES, INFO), Page(CONTENT, "pdf", "Tides", "Ann", 1714694400), id="described"),
        pytest.param(pdf(LINES), Page(CONTENT, "pdf", "On tides"), id="first-line"),
        pytest.param(pdf(LINES, "/Title(draft.docx)"), Page(CONTENT, "pdf", "On tides"), id="file-name"),
        pytest.param(pdf([]), Page("", "pdf"), id="scanned"),
    ],
)
def test_pdf(data, expected):
    assert read_document(data, URL, "application/octet-stream") == expected


def test_a_very_long_pdf_says_where_its_text_stops():
    content = read_document(pdf(["Hi"], pages=1001), URL, None).content
    assert content == "<p>Hi</p>" * 1000 + "<p>[The text stops here. The rest is in the PDF.]</p>"


LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"


@pytest.mark.parametrize(
    ("data", "content_type", "cause"),
    [
        pytest.param(pdf(LINES, trailer=LOCK), "application/pdf", "encrypted", id="encrypted"),
        pytest.param(b"%PDF-1.7\nnothing", "application/pdf", "damaged", id="damaged"),
        pytest.param(b"PK\x03\x04", "application/zip", r"\(application/zip\) is not a web page", id="zip"),
        pytest.param(b"\x00\x01\x02", "text/html", "is not a web page", id="binary-called-html"),
    ],
)
def test_unreadable_files_say_why(data, content_type, cause):
    with pytest.raises(UnreadablePageError, match=cause):
        read_document(data, URL, content_type)


@pytest.mark.parametrize(
    ("data", "content_type", "title", "content"),
    [
        pytest.param(
            b"Tides\r\n\r\nUse <b>.", "text/plain", "Tides", "<p>Tides</p><p>Use &lt;b&gt;.</p>", id="text"
        ),
        pytest.param(
            b"Go\n\nif a:\n    b", None, "Go", "<p>Go</p><pre>if a:\n    b</pre>", id="laid-out-text"
        ),
        pytest.param(b"# Tides\n\n*Low*", "text/plain", "Tides", "<p><em>Low</em></p>", id="markdown"),
        pytest.param(b"Caf\xe9", "text/plain; charset=latin-1", "Café", "<p>Café</p>", id="charset"),
        pytest.param("<p>Café</p>".encode("utf-16"), None, "", "<p>Café</p>", id="utf-16"),
        pytest.param(b"<!doctype html><p>Hi</p>", "application/pdf", "", "<p>Hi</p>", id="mislabelled-html"),
        pytest.param(b"\x89PNG\r\n\x1a\n", "image/png", "low tide.png", f'<img src="{URL}">', id="image"),
    ],
)
def test_other_files(data, content_type, title, content):
    found = read_document(data, URL, content_type)
    assert (found.title, found.content) == (title, content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_inspect_page_needs_no_address(tmp_path, pack):
    file = tmp_path / "page"
    file.write_bytes(
        pack(b'<title>Tides</title><meta name="author" content="Ann"><p>Low<img src="a.jpg"></p>')
    )

    report = json.loads(CliRunner().invoke(inspect, ["page", str(file)]).output)

    shown = [report[key] for key in ("title", "author", "content", "text")]
    assert shown == ["Tides", "Ann", '<p>Low<img src="a.jpg"></p>', "Low"]


def test_the_server_can_import_the_reader_without_its_libraries():
    script = "import sys, leafpost.formats.pages.read; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"lxml", "trafilatura", "pypdfium2", "nh3"}.intersection(loaded) == set()
