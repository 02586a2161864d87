"""From an HTML page to its article."""

from lxml.html import HtmlElement
from selectolax.lexbor import LexborHTMLParser

from leafpost.formats.feeds.markup import text_to_html, untyped_to_html
from leafpost.formats.html.embeds import Embed, embed_of
from leafpost.formats.html.nesting import limit_nesting
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import lead_image, text_of
from leafpost.formats.html.tags import write_tag
from leafpost.formats.pages.article import article_in
from leafpost.formats.pages.elements import inner_html
from leafpost.formats.pages.metadata import Metadata
from leafpost.formats.pages.model import NOTHING_TO_READ, Page, UnreadablePageError
from leafpost.formats.pages.tidy import tidy
from leafpost.formats.pages.tree import parse, show, visible_body
from leafpost.formats.pages.video import video_at
from leafpost.formats.pages.walls import ROBOT_CHECK, is_challenge, wall_in

# A page with more text than this is an article that has a video.
_LONGEST_DESCRIPTION = 500


def read_html(html: str, url: str | None, selector: str | None) -> Page:
    root = parse(html)
    about = Metadata(root, url)
    page = Page(
        "",
        "article",
        about.title(),
        about.author(),
        about.published_at(),
        about.language(),
        about.image_url(),
    )
    if video := next(filter(None, map(video_at, about.addresses)), None):
        return _as_video(page, video, about)
    body = visible_body(_selected(html, selector) if selector else root)
    article = body if selector else article_in(body, about.addresses)
    tidy(article, page.title)
    page.content = sanitize(inner_html(article), about.base_url)
    text = text_of(page.content)
    if len(text) <= _LONGEST_DESCRIPTION < len(declared := about.article_text()) and not selector:
        page.content = sanitize(untyped_to_html(declared), about.base_url)
        text = text_of(page.content)
    declared_video = embed_of(about.first("og:video:secure_url og:video:url og:video"))
    is_short = len(text) <= _LONGEST_DESCRIPTION
    if declared_video and is_short and not selector:
        return _as_video(page, declared_video, about)
    if len(text) <= 4 * _LONGEST_DESCRIPTION and is_challenge(html.encode()):
        raise UnreadablePageError(ROBOT_CHECK)
    if page.published_at is None and (wall := wall_in(text)):
        raise UnreadablePageError(wall)
    image = lead_image(page.content)
    if not (text or image or any(mark in page.content for mark in ("data-embed=", "<video", "<audio"))):
        raise UnreadablePageError(NOTHING_TO_READ)
    page.image_url = page.image_url or image
    return page


def _as_video(page: Page, video: Embed, about: Metadata) -> Page:
    player = write_tag("iframe", {"src": video.embed_url})
    description = text_to_html(about.first("og:description description"))
    page.kind, page.content = "video", sanitize(f"<p>{player}</iframe></p>{description}", about.base_url)
    return page


def _selected(html: str, selector: str) -> HtmlElement:
    """The outermost matches. Lexbor builds the tree as the browser in which the selector was tried did."""
    taken: dict[int, str] = {}
    for match in LexborHTMLParser(limit_nesting(html)).css(selector):
        ancestor = match.parent
        while ancestor is not None and ancestor.mem_id not in taken:
            ancestor = ancestor.parent
        if ancestor is None:
            taken[match.mem_id] = f"<div>{match.html}</div>"
    if not taken:
        raise UnreadablePageError(f"Nothing on the page matches the selector {selector}.")
    root = parse("<body>" + "".join(taken.values()))
    for chosen in root.iterfind("body/div/*"):
        show(chosen)
    return root
