"""Plain text and Markdown."""

import re
from html import escape

from markdown_it import MarkdownIt

from leafpost.formats.feeds import values
from leafpost.formats.feeds.markup import text_to_html
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import lead_image, text_of
from leafpost.formats.pages.model import Page
from leafpost.formats.text import one_line

_FIRST_LINE_CHARACTERS = 120
# The Markdown parser takes seconds for each megabyte; anything longer is shown as it was typed.
_LONGEST_MARKDOWN = 500_000
_MARKDOWN = re.compile(r"\A#{1,6} \S|^##+ \S|^```|\]\(https?://", re.MULTILINE)
_TOP_HEADING = re.compile(r"<h1\b[^>]*>(.*?)</h1>\s*", re.DOTALL)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)+")
_LAID_OUT = re.compile(r"\n(?:\t|  )|\S(?:\t|   )")


def read_text(text: str, url: str | None, *, is_markdown: bool) -> Page:
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(text) <= _LONGEST_MARKDOWN and (is_markdown or _MARKDOWN.search(text)):
        content = sanitize(MarkdownIt().enable(["table", "strikethrough"]).render(text), url)
        if (heading := _TOP_HEADING.match(content)) and (rest := content[heading.end() :]):
            return Page(rest, title=values.title(text_of(heading[1])), image_url=lead_image(rest))
    else:
        content = sanitize("".join(map(_paragraph, _BLANK_LINES.split(text))), url)
    return Page(content, title=first_line(text_of(content.partition("<br>")[0])))


def first_line(text: str) -> str:
    """The title of a document that names none."""
    return one_line(text.lstrip().partition("\n")[0], _FIRST_LINE_CHARACTERS)


def _paragraph(text: str) -> str:
    return f"<pre>{escape(text)}</pre>" if _LAID_OUT.search(text) else text_to_html(text)
