"""Bytes to text, and text fit to store."""

import re

# XML forbids these, and PostgreSQL refuses NUL and lone surrogates.
_FORBIDDEN = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]+")
_FORBIDDEN_SPACE = re.compile("[\x0b\x0c\x1c-\x1f]")
# Browsers give six symbols of JIS X 0208 their Windows look-alikes; XML tools follow the standard.
_JIS_ENCODINGS = ("euc_jp", "iso2022_jp")
_JIS_SYMBOLS = str.maketrans("\uff5e\u2225\uff0d\uffe0\uffe1\uffe2", "\u301c\u2016\u2212\xa2\xa3\xac")


def decode(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The encoding and the text, as a browser settles them."""
    from w3lib.encoding import html_to_unicode

    # A declaration counts only at the very start, and templates leave blank lines before it.
    encoding, text = html_to_unicode(content_type, data.lstrip())
    return encoding, text.translate(_JIS_SYMBOLS) if encoding in _JIS_ENCODINGS else text


def without_controls(text: str) -> str:
    return _FORBIDDEN_SPACE.sub(" ", _FORBIDDEN.sub("", text))


def one_line(text: str, limit: int) -> str:
    """Collapse white space; past the limit, cut at a word and end with an ellipsis."""
    line = " ".join(text[: limit + limit // 4].split())
    if len(line) <= limit < len(text):  # Its start was much white space.
        line = " ".join(text.split(maxsplit=limit)[:limit])
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…"
