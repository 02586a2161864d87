"""The files of a book: a chapter for each article, and those that hold them together."""

import uuid
from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from leafpost.formats.epub.markup import element, text, web_address
from leafpost.formats.epub.vocabulary import LANGUAGE

MEDIA_TYPE = "application/epub+zip"
FOLDER = "EPUB/"
IMAGE_SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}

_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_CONTAINER = f"""{_DECLARATION}<container version="1.0"
 xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="{FOLDER}package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
"""
_PAGE = """<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" lang="{language}">
<head><title>{title}</title><link rel="stylesheet" type="text/css" href="style.css"/></head>
<body>{body}</body>
</html>
"""
_PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="id">urn:uuid:{identifier}</dc:identifier>
<dc:title>{title}</dc:title>
<dc:creator>{creator}</dc:creator>
<dc:language>{language}</dc:language>
<meta property="dcterms:modified">{modified:%Y-%m-%dT%H:%M:%SZ}</meta>
</metadata>
<manifest>
<item id="contents" href="contents.xhtml" media-type="application/xhtml+xml" properties="nav"/>
<item id="style" href="style.css" media-type="text/css"/>
{items}
</manifest>
<spine>{spine}</spine>
</package>
"""
_STYLE = """img { max-width: 100%; }
figure { margin: 1em 0; }
pre { white-space: pre-wrap; font-size: 0.85em; }
table { border-collapse: collapse; }
td, th { border: 1px solid gray; padding: 0.2em 0.4em; }
.block { display: block; }
.bare { list-style: none; }
.byline, .caption { font-size: 0.85em; }
"""
_UNTITLED, _NO_LANGUAGE = "Untitled", "und"


class Article(Struct):
    title: str
    url: str | None
    author: str | None
    published_at: datetime | None
    language: str | None
    content: str
    """Sanitised HTML."""


class Chapter(Struct):
    title: str
    author: str | None
    language: str
    has_formulas: bool


def write_chapter(article: Article, images: Mapping[str, str]) -> tuple[Chapter, bytes]:
    # Imported here, so that the server can name this function without loading the parser.
    from leafpost.formats.epub.xhtml import to_xhtml

    title = _shown(article.title) or _UNTITLED
    language = article.language if article.language and LANGUAGE.fullmatch(article.language) else _NO_LANGUAGE
    url = web_address(article.url or "")
    byline = [
        text(article.author or ""),
        article.published_at.date().isoformat() if article.published_at else "",
        element("a", {"href": url}, text(url.split("/")[2])) if url else "",
    ]
    content = to_xhtml(article.content, images)
    body = f'<h1>{text(title)}</h1>\n<p class="byline">{" · ".join(filter(None, byline))}</p>\n{content}'
    return Chapter(title, article.author, language, "<math " in content), _page(title, language, body)


class Book:
    """Notes what goes into the book, and says under which name."""

    def __init__(self, title: str, modified: datetime) -> None:
        self._title = _shown(title) or _UNTITLED
        self._modified = modified
        self._chapters: list[Chapter] = []
        self._items: list[dict[str, str]] = []

    @property
    def is_empty(self) -> bool:
        return not self._chapters

    def add_image(self, content_type: str) -> str:
        key = f"image-{len(self._items) + 1}"
        return self._add(key, f"images/{key}.{IMAGE_SUFFIXES[content_type]}", content_type)

    def add_chapter(self, chapter: Chapter) -> str:
        self._chapters.append(chapter)
        key = f"chapter-{len(self._chapters)}"
        properties = {"properties": "mathml"} if chapter.has_formulas else {}
        return self._add(key, f"{key}.xhtml", "application/xhtml+xml", **properties)

    def closing_files(self) -> dict[str, bytes]:
        numbered = list(enumerate(self._chapters, 1))
        languages = [chapter.language for chapter in self._chapters if chapter.language != _NO_LANGUAGE]
        language = languages[0] if languages else _NO_LANGUAGE
        author = self._chapters[0].author if len(self._chapters) == 1 else None
        entries = "\n".join(f'<li><a href="chapter-{n}.xhtml">{text(c.title)}</a></li>' for n, c in numbered)
        contents = f'<nav epub:type="toc"><h1>{text(self._title)}</h1><ol>\n{entries}\n</ol></nav>'
        package = _PACKAGE.format(
            identifier=uuid.uuid5(uuid.NAMESPACE_URL, f"{self._modified} {text(self._title)} {entries}"),
            title=text(self._title),
            creator=text(_shown(author or "") or "Leafpost"),
            language=language,
            modified=self._modified,
            items="\n".join(element("item", item, None) for item in self._items),
            spine="".join(f'<itemref idref="chapter-{number}"/>' for number, _ in numbered),
        )
        return {
            "META-INF/container.xml": _CONTAINER.encode(),
            f"{FOLDER}package.opf": (_DECLARATION + package).encode(),
            f"{FOLDER}contents.xhtml": _page(self._title, language, contents),
            f"{FOLDER}style.css": _STYLE.encode(),
        }

    def _add(self, key: str, place: str, content_type: str, **more: str) -> str:
        self._items.append({"id": key, "href": place, "media-type": content_type, **more})
        return place


def _page(title: str, language: str, body: str) -> bytes:
    return (_DECLARATION + _PAGE.format(title=text(title), language=language, body=body)).encode()


def _shown(line: str) -> str:
    return line if text(line).strip() else ""
