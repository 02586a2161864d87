"""Highlights and articles as Markdown. Whatever a publisher or a user wrote stays text."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

_ANYWHERE = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|%(?=%)|=(?==)")
_AT_THE_START = re.compile(r"^([ \t]*\d{0,9})((?<!\d)[#+=-]|(?<=\d)[.)])", re.MULTILINE)


class Passage(NamedTuple):
    quote: str
    note: str


def as_markdown(title: str, url: str | None, author: str | None, passages: Iterable[Passage]) -> str:
    name = escaped(title)
    blocks = [f"## [{name}]({quote(url, safe=':/?#@!$&*+,;=%~')})" if url else f"## {name}"]
    if author:
        blocks.append(escaped(author))
    for passage in passages:
        if passage.quote:
            blocks.append("\n".join(f"> {line}".rstrip() for line in escaped(passage.quote).splitlines()))
        if passage.note.strip():
            blocks.append(escaped(passage.note))
    return "\n\n".join(blocks) + "\n\n"


def html_as_markdown(html: str) -> str:
    from markdownify import markdownify

    return markdownify(html, heading_style="ATX", escape_misc=True).strip()


def escaped(text: str) -> str:
    # An indented line would become code.
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    return _AT_THE_START.sub(r"\1\\\2", _ANYWHERE.sub(r"\\\g<0>", lines))
