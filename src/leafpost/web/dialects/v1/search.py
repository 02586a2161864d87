from collections.abc import Sequence

from litestar import get

from leafpost.domain.errors import InvalidError
from leafpost.features.catalogue import Features
from leafpost.features.library.values import Article, FoundArticle, Paging, Selection
from leafpost.formats.search.query import MOST_CHARACTERS
from leafpost.web.dialect import Routes
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.checks import HIDDEN, Query, Shape, require
from leafpost.web.dialects.v1.links import criteria_of, page_of_links
from leafpost.web.dialects.v1.shapes import Links
from leafpost.web.request import Request


def search_routes(features: Features, pictures: Pictures) -> Routes:
    shapes = Links(features, pictures)

    async def find(user_id: int, typed: str, query: Query) -> tuple[Sequence[Article], bool]:
        criteria, (page, size) = criteria_of(query, None), query.page()
        if not typed:
            return await page_of_links(features, user_id, criteria, page, size)
        try:
            found, pagination = await features.finder.search(
                user_id, typed, Selection(), "relevance", Paging(size, page), criteria
            )
        except InvalidError:  # Nothing but punctuation.
            return [], False
        return found, pagination.next_cursor is not None

    @get("/v1/search", **HIDDEN)
    async def search_links(request: Request) -> Shape:
        query = Query(request)
        typed, (page, size) = query.text("q").strip(), query.page()
        require(
            ("q", len(typed) <= MOST_CHARACTERS, f"must not be more than {MOST_CHARACTERS} characters long"),
            ("q", len(typed) != 1, "must be at least 2 characters long"),
        )
        found, has_more = await find(request.user_id, typed, query)
        # Only the order of ranks means anything.
        ranks = {article.id: 1 / place for place, article in enumerate(found, (page - 1) * size + 1)}
        results = await shapes.shaped(
            request.visit,
            found,
            lambda article: {"snippet": _snippet(article), "rank": ranks[article.id] if typed else 0},
        )
        return {
            "results": results,
            "metadata": {"query": typed, "current_page": page, "page_size": size, "has_more": has_more},
        }

    return [search_links]


def _snippet(article: Article) -> str:
    if not isinstance(article, FoundArticle):
        return article.summary
    return "".join(f"[[hl]]{span.text}[[/hl]]" if span.is_match else span.text for span in article.snippet)
