"""A shared label as HTML and as Atom."""

from functools import cached_property
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import SubElement

from leafpost.features.sharing.public import SharedLabel
from leafpost.features.sharing.shares import Addresses
from leafpost.formats.atom import add_author, add_entry, add_text, new_feed, written
from leafpost.web.dialects.shared.words import Words

if TYPE_CHECKING:
    from jinja2 import Environment


class Documents:
    def page(self, label: SharedLabel, addresses: Addresses, words: Words, *, is_first: bool) -> bytes:
        # Relative, so that the page works by whatever name the visitor reached the server.
        here = Addresses("", addresses.token)
        return self._render("page", label=label, here=here, words=words, is_first=is_first).encode()

    def failure(self, words: Words, status: int) -> bytes:
        return self._render("failure", words=words, is_gone=status == 404).encode()

    def feed(self, label: SharedLabel, addresses: Addresses) -> bytes:
        updated = max([label.created_at, *(article.updated_at for article in label.articles)])
        feed = new_feed(label.id.urn, label.name, updated, {})
        if label.description:
            add_text(feed, "subtitle", label.description)
        # Atom wants an author, and the owner's user name is half of their credentials.
        add_author(feed, label.name)
        SubElement(feed, "link", rel="self", type="application/atom+xml", href=addresses.feed)
        SubElement(feed, "link", rel="alternate", type="text/html", href=addresses.page)
        for article in label.articles:
            entry = add_entry(
                feed,
                article.id.urn,
                article.title,
                published=article.shared_at,
                updated=article.updated_at,
                author=article.author or article.site or label.name,
                html=self._render("text", article=article),
            )
            if article.url:
                SubElement(entry, "link", rel="alternate", href=article.url)
        return written(feed)

    def _render(self, name: str, **values: Any) -> str:
        return self._templates.get_template(f"{name}.html").render(values)

    @cached_property
    def _templates(self) -> "Environment":
        from jinja2 import Environment, PackageLoader, StrictUndefined

        loader = PackageLoader("leafpost.web.dialects.shared")
        return Environment(
            loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, auto_reload=False
        )
