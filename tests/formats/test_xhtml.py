from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from leafpost.formats.epub.xhtml import to_xhtml
from leafpost.formats.html.sanitize import sanitize

TAGS = "a b p h1 ul ol li dl dt dd table caption tr td figure figcaption pre math mfrac mi mtable details"
PIECES = [
    *(f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")),
    *('<a href="#x">', '<p id="x">', '<a href="https://example.org/">', "<br>", "word", "&amp;", "&lt;", " "),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_becomes_xml_with_all_its_text_and_no_dangling_link(html):
    clean = sanitize(html, None)

    root = etree.fromstring(f"<body>{to_xhtml(clean, {})}</body>")

    written = "".join(root.itertext())
    original = LexborHTMLParser(f"<!doctype html><body>{clean}").body.text()
    assert sorted("".join(written.split())) == sorted("".join(original.split()))
    assert {href[1:] for href in root.xpath("//@href[starts-with(., '#')]")} <= set(root.xpath("//@id"))
    assert root.xpath("//a//a | //p//p | //p//div") == []
