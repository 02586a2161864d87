"""From text to a tree: strictly if possible, and after repair if not."""

import re

from lxml import etree

from leafpost.formats.xml.references import declared_entities, repair_references, with_windows_punctuation
from leafpost.formats.xml.structure import repair_structure
from leafpost.formats.xml.vocabulary import Vocabulary

Element = etree._Element

_PROLOG_PART = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<verbatim>script|style|textarea|xmp)\b .*? (?:</(?P=verbatim)|\Z)
    | (?P<page> <!doctype\s+html | <html[\s>] )
    | (?P<restart> <\?xml\s | </html> )
    | <(?:[\w.-]++:)? (?P<name>[\w.-]++) (?=[\s/>]|\Z)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_PAGE_STARTS = ("html", "head", "body", "meta", "title", "link", "div", "p", "h1", "br")


def read_xml(text: str, vocabulary: Vocabulary) -> Element:
    """The document's root element. Raises the vocabulary's error, naming the cause."""
    # UTF-32 arrives read as UTF-16, with a NUL after each character.
    text = text.replace("\0", "")
    start = _root_position(text, vocabulary)
    # The parser never sees the prolog: no DTD is loaded, and junk before the root does no harm.
    prolog, body = text[:start], with_windows_punctuation(text[start:])
    entities = declared_entities(prolog, vocabulary)
    try:
        return _parse(body)
    except etree.XMLSyntaxError:
        body = repair_references(body, entities, vocabulary)
    try:
        return _parse(body)
    except etree.XMLSyntaxError:
        return _parse(repair_structure(body, vocabulary), lenient=True)


def attribute(element: Element, name: str) -> str:
    """An attribute's trimmed value, whatever the case of its name; empty if it is missing."""
    value = element.get(name)
    if value is None:
        name = name.lower()
        value = next((value for key, value in element.items() if key.lower() == name), "")
    return value.strip()


def local_name(element: Element) -> str:
    """The tag in lower case, without namespace or prefix."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()


def _root_position(text: str, vocabulary: Vocabulary) -> int:
    in_page = False
    first_name = ""
    for part in _PROLOG_PART.finditer(text):
        name = "html" if part["page"] else part["name"]
        if part["restart"]:
            in_page = False
        elif name and not in_page:
            if name.lower() in vocabulary.roots:
                return part.start()
            in_page = name == "html"
            first_name = first_name or name
    raise vocabulary.error(_why_no_root(text.strip(), first_name, vocabulary))


def _why_no_root(text: str, first_name: str, vocabulary: Vocabulary) -> str:
    if not text:
        return f"The {vocabulary.noun} is empty."
    if first_name.lower() in _PAGE_STARTS:
        return f"This is a web page, not {vocabulary.a_noun}."
    if not text.startswith("<"):
        return f"This is not {vocabulary.a_noun}: it is not XML."
    if not first_name:
        return f"The {vocabulary.noun} is cut short: it ends before its first element."
    return f"This is not {vocabulary.a_noun}: it is XML that starts with <{first_name[:40]}>."


def _parse(body: str, *, lenient: bool = False) -> Element:
    # Strictly, libxml2 stops at 256 levels and 10 MB of text. After repair, which checks the depth
    # itself, `recover` has only namespace faults left to forgive, such as an undeclared prefix.
    parser = etree.XMLParser(
        recover=lenient,
        huge_tree=lenient,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    return etree.fromstring(body.encode(), parser)
