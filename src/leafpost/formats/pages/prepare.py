"""A snapshot is an article that never changes: a page, or one user's version of an item."""

import msgspec
from msgspec import Struct, structs

from leafpost.formats.articles import PreparedArticle, key_of, prepare_article
from leafpost.formats.feeds.model import Item
from leafpost.formats.html.stored import text_of, with_one_source_each
from leafpost.formats.pages.model import Kind, Page
from leafpost.formats.search.words import index_words

# A paywall, a consent wall or a parked domain has far less text than the article that it replaces.
_SHARE_OF_FEED_TEXT = 0.7
# A page has no feed's footers to lose, and its copy may be the only one from behind a sign-in.
_SHARE_OF_PAGE = 0.9


class Draft(Struct):
    item: Item
    """Its content is sanitised, and its summary is plain text."""
    kind: Kind = "article"
    is_page: bool = False
    """The text is the page's, not a feed's."""
    teaser: str = ""
    """What its feed said of it, by which it is still found once it shows the page."""


def prepare_snapshot(draft: Draft) -> PreparedArticle:
    # The one address of each image is the one that is stored with it.
    html = with_one_source_each(draft.item.content)
    article = prepare_article(draft.item, html, draft.item.summary, has_usable_guid=False)
    article.title = article.title or article.url or ""
    article.guid, article.kind, article.is_page = None, draft.kind, draft.is_page
    article.text = ""  # Only a feed's items need it, and an import holds many snapshots at once.
    if draft.is_page and draft.teaser:
        article.words.text = f"{index_words(draft.teaser)} {article.words.text}"
    # The key covers all that the snapshot says, so only equal ones are shared.
    article.keys = structs.replace(article.keys, guid=key_of(msgspec.msgpack.encode(article)))
    return article


def with_page(old: Draft, page: Page, keeps_title: bool) -> Draft:
    item = old.item
    return Draft(
        structs.replace(
            item,
            title=item.title if keeps_title else page.title or item.title,
            content=page.content,
            summary="",
            author=item.author or page.author,
            published_at=item.published_at or page.published_at,
            language=page.language or item.language,
            image_url=page.image_url or item.image_url,
        ),
        page.kind,
        is_page=True,
        teaser=old.teaser,
    )


def is_worse(page: Page, old: Draft) -> bool:
    if page.kind != "article" and old.kind == "article" and not old.is_page:
        return False  # A feed's words about a video or a PDF are not the thing itself.
    if old.kind != "article" and page.kind == "article":
        return True
    new_length, old_length = len(text_of(page.content)), len(text_of(old.item.content))
    if "<img" in old.item.content and "<img" not in page.content:
        return _SHARE_OF_PAGE * new_length <= old_length  # Only more text makes up for the pictures.
    return new_length < (_SHARE_OF_PAGE if old.is_page else _SHARE_OF_FEED_TEXT) * old_length


def improved(old: Draft, page: Page, keeps_title: bool, *, is_chosen: bool) -> PreparedArticle | None:
    """None if the page would be a loss, unless its user chose that text."""
    if not is_chosen and is_worse(page, old):
        return None
    return prepare_snapshot(with_page(old, page, keeps_title))
