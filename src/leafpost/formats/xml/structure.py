"""Repairs tags: unescaped HTML, stray quotes in attributes, elements left open, junk after the root."""

import re
from html import escape

from leafpost.domain.limits import MARKUP_DEPTH
from leafpost.formats.xml.vocabulary import Vocabulary

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,99}+(?::[A-Za-z_][A-Za-z0-9_.-]{0,99}+)?+"
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_TOKEN = re.compile(
    rf"(?P<cdata>{_CDATA})|<!--.*?(?:-->|\Z)|<[?!][^<>]*+>"
    rf"|</(?P<end>{_NAME})\s*+>|<(?P<start>{_NAME})(?=[\s/>])",
    re.DOTALL,
)
_TAG_END = re.compile(r"[^<>]*+(>?)")
_CDATA_SECTION = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_FIRST_TAG = re.compile(r"(<|&lt;)/?[A-Za-z]")
_LOOSE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#x27);)")
_NEVER_CLOSED = frozenset({"br", "hr", "img", "input", "meta", "wbr", "col", "enclosure"})
_CLOSED_BY_SIBLING = frozenset({"p", "li", "dt", "dd", "td", "th", "tr"})


def repair_structure(body: str, vocabulary: Vocabulary) -> str:
    """Well-formed XML from a body that starts at its root and whose references are already sound."""
    return _Repair(body, vocabulary).run()


class _Repair:
    def __init__(self, body: str, vocabulary: Vocabulary) -> None:
        self._body = body
        self._vocabulary = vocabulary
        self._record_tag = rf"</?(?:{'|'.join(sorted(vocabulary.records))})[\s>]"
        self._attribute = _attribute_pattern(self._record_tag)
        self._position = 0
        self._output: list[str] = []
        self._open: list[str] = []
        self._open_folded: list[str] = []
        self._unclosed_until: dict[str, int] = {}

    def run(self) -> str:
        while token := _TOKEN.search(self._body, self._position):
            self._output.append(_as_text(self._body[self._position : token.start()]))
            self._position = token.end()
            if token["cdata"]:
                self._output.append(token["cdata"])
            elif token["end"]:
                self._close(token["end"].lower())
            elif token["start"]:
                self._start(token["start"])
            if not self._open:
                document = "".join(self._output)
                if document.startswith("<"):
                    return document
                break  # The root's name is none that XML allows.
        noun = self._vocabulary.noun
        raise self._vocabulary.error(f"The {noun} is cut short: it ends before its closing tag.")

    def _start(self, name: str) -> None:
        folded, after_name = name.lower(), self._position
        attributes = self._attributes()
        end = _TAG_END.match(self._body, self._position)
        assert end is not None
        is_record = folded in self._vocabulary.records
        if not end[1] and not is_record and self._open:
            self._output.append(_as_text(f"<{name}{self._body[after_name : self._position]}"))
            return
        self._position += len(end[0].rstrip())
        if (is_record and not self._vocabulary.leaf_attribute) or (
            folded in _CLOSED_BY_SIBLING and self._open_folded[-1:] == [folded]
        ):
            self._close(folded)
        tag = name + "".join(f' {key}="{value}"' for key, value in attributes.items())
        if (end[1] and end[0][:-1].rstrip().endswith("/")) or folded in _NEVER_CLOSED:
            self._output.append(f"<{tag}/>")
        elif is_record and self._vocabulary.leaf_attribute in [key.lower() for key in attributes]:
            self._output.append(f"<{tag}/>")
            self._skip_own_end_tag(name, after_name)
        else:
            self._push(name, tag)
            if folded in self._vocabulary.texts and "xhtml" not in attributes.get("type", ""):
                self._text_content(folded)

    def _push(self, name: str, tag: str) -> None:
        if len(self._open) >= MARKUP_DEPTH:
            noun = self._vocabulary.noun
            raise self._vocabulary.error(f"The {noun} is nested more than {MARKUP_DEPTH} levels deep.")
        self._open.append(name)
        self._open_folded.append(name.lower())
        self._output.append(f"<{tag}>")

    def _close(self, folded: str) -> None:
        """Close the nearest element of that name and all within it. An end tag with no start is dropped."""
        if folded in self._open_folded:
            closed = None
            while closed != folded:
                closed = self._open_folded.pop()
                self._output.append(f"</{self._open.pop()}>")

    def _attributes(self) -> dict[str, str]:
        attributes: dict[str, str] = {}
        while found := self._attribute.match(self._body, self._position):
            self._position = found.end()
            value = found["double"] or found["single"] or found["curly"] or found["bare"] or ""
            attributes.setdefault(found["name"], _as_text(value).replace('"', "&quot;"))
        return attributes

    def _skip_own_end_tag(self, name: str, start: int) -> None:
        """An end tag that is indented less is the parent's: the start tag only lacked its slash."""
        end = re.compile(rf"(\s*+)</{name}\s*+>", re.IGNORECASE).match(self._body, self._position)
        if end is None:
            return
        if "\n" in end[1]:
            line = self._body[self._body.rfind("\n", 0, start) + 1 : start]
            if len(end[1].rpartition("\n")[2]) < len(line) - len(line.lstrip()):
                return
        self._position = end.end()

    def _text_content(self, folded: str) -> None:
        """Take everything up to the element's end tag as its text, if that tag is within the record."""
        if self._position < self._unclosed_until.get(folded, 0):
            return
        stops = re.compile(
            rf"(?P<cdata>{_CDATA})|(?P<end></{folded}\s*+>)|{self._record_tag}|\Z", re.DOTALL | re.IGNORECASE
        )
        stop = next(stop for stop in stops.finditer(self._body, self._position) if not stop["cdata"])
        if stop["end"]:
            self._output.append(_as_escaped_html(self._body[self._position : stop.start()]))
            self._position = stop.start()
        else:
            self._unclosed_until[folded] = stop.start()


def _attribute_pattern(record_tag: str) -> re.Pattern[str]:
    """A quote ends a value only if the tag plausibly goes on from there. Whole HTML tags are skipped."""
    goes_on = rf"""\s*+{_NAME}\s*+=\s*+["']|\s++{_NAME}\s*+=|(?:\s++{_NAME})*+\s*+(?:/\s*+)?[<>]"""
    html_tag = rf"""<{_NAME}(?:\s++{_NAME}(?:="[^"<>]*+"|='[^'<>]*+')?)*+\s*+/?>"""
    # The closing quote may be missing altogether.
    record_end = rf"/?>\s*+(?:{record_tag}|</body>)"

    def value(quote: str) -> str:
        return (
            rf"(?:[^{quote}</>]++|(?!{record_end}|{record_tag})(?:{html_tag}|[</>])|{quote}(?!{goes_on}))*+"
        )

    double, single = value('"'), value("'")
    return re.compile(
        rf"""[\s,;]*+(?P<name>{_NAME})(?:\s*+=\s*+(?:"(?P<double>{double})"?|'(?P<single>{single})'?"""
        rf"""|[“”](?P<curly>[^“”"<>]*+)[“”"]?|(?P<bare>(?:[^\s<>/]|/(?!>))*+)))?"""
    )


def _as_text(text: str) -> str:
    # References were left alone in what looked like a comment or CDATA, but may prove to be an attribute.
    return _LOOSE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def _as_escaped_html(content: str) -> str:
    # Odd pieces are CDATA. The first tag outside them shows whether the rest was escaped or left raw.
    pieces = _CDATA_SECTION.split(content)
    first_tag = _FIRST_TAG.search("".join(pieces[::2]))
    is_raw = first_tag is not None and first_tag[1] == "<"
    return "".join(escape(piece) if is_raw or n % 2 else _as_text(piece) for n, piece in enumerate(pieces))
