"""Lists, search, single articles and counts."""

from typing import Annotated, Literal, NamedTuple, get_args

from litestar import get
from litestar.di import NamedDependency, Provide
from litestar.params import FromQuery, QueryParameter, SkipValidation

from leafpost.domain.errors import InvalidFieldError
from leafpost.features.catalogue import Features
from leafpost.features.library.counters import Counts
from leafpost.features.library.values import (
    Article,
    Filter,
    FoundArticle,
    FullArticle,
    Order,
    Paging,
    SearchOrder,
    Selection,
)
from leafpost.features.modules.configs import PageSize
from leafpost.web.api.envelopes import Data, Page
from leafpost.web.api.images import with_proxied_images
from leafpost.web.dialect import Routes
from leafpost.web.request import LARGEST_ID, PathId, QueryId, Request

Bound = Annotated[int | None, QueryParameter(ge=0, le=LARGEST_ID, schema_extra={"minimum": 0})]
PageNumber = Annotated[int, QueryParameter(ge=1, le=10_000_000)]
PerPage = Annotated[int, QueryParameter(schema_extra={"enum": list(get_args(PageSize))})]


class Listing(NamedTuple):
    selection: Selection
    paging: Paging


def is_uncategorized(category: str | None, category_id: int | None) -> bool:
    if category and category_id:
        raise InvalidFieldError("category", "Give category or category_id, not both.")
    return category is not None


def paging_of(page: int, per_page: int, cursor: str | None) -> Paging:
    if per_page not in get_args(PageSize):
        raise InvalidFieldError("per_page", "A page holds 10, 25, 50 or 100 items.")
    return Paging(per_page, page, cursor)


async def _listing(
    filter: FromQuery[Filter] = "all",  # noqa: A002
    feed_id: QueryId = None,
    category_id: QueryId = None,
    category: FromQuery[Literal["uncategorized"] | None] = None,
    label_id: QueryId = None,
    max_id: Bound = None,
    after_id: Bound = None,
    page: PageNumber = 1,
    per_page: PerPage = 25,
    cursor: FromQuery[str | None] = None,
) -> Listing:
    selection = Selection(
        filter,
        feed_id,
        category_id,
        is_uncategorized(category, category_id),
        max_id,
        after_id,
        label_id=label_id,
    )
    return Listing(selection, paging_of(page, per_page, cursor))


_LISTING = {"listing": Provide(_listing)}
GivenListing = NamedDependency[SkipValidation[Listing]]


def article_routes(features: Features) -> Routes:
    lists, images = features.lists, features.images

    @get("/api/articles", dependencies=_LISTING)
    async def list_articles(
        request: Request, listing: GivenListing, order: FromQuery[Order] = "newest"
    ) -> Page[Article]:
        """Page by `page`, or by `cursor` (with `max_id`), which skips nothing while articles are marked."""
        found, pagination = await lists.page(request.user_id, listing.selection, order, listing.paging)
        return Page([with_proxied_images(images, article) for article in found], pagination)

    @get("/api/search", dependencies=_LISTING)
    async def search_articles(
        request: Request,
        listing: GivenListing,
        q: FromQuery[str] = "",
        order: FromQuery[SearchOrder] = "newest",
    ) -> Page[FoundArticle]:
        """Every term must match: as a prefix from three letters on, or exactly if it is in quotes."""
        found, pagination = await request.unless_abandoned(
            features.finder.search(request.user_id, q, listing.selection, order, listing.paging)
        )
        return Page([with_proxied_images(images, article) for article in found], pagination)

    @get("/api/articles/contents")
    async def list_contents(
        request: Request, ids: Annotated[str, QueryParameter(pattern=r"^[0-9]{1,18}(,[0-9]{1,18}){0,99}$")]
    ) -> Data[list[FullArticle]]:
        """Up to 100 whole articles, by ids with commas between. Unknown ids are left out."""
        found = await lists.articles(request.user_id, [int(key) for key in ids.split(",")])
        return Data([with_proxied_images(images, article) for article in found])

    @get("/api/articles/{article_id:int}")
    async def get_article(
        request: Request, article_id: PathId, text: FromQuery[Literal["feed"] | None] = None
    ) -> Data[FullArticle]:
        """With `text=feed`, the content is the feed's own text even if the full page has been fetched."""
        load = lists.as_in_feed if text else lists.article
        return Data(with_proxied_images(images, await load(request.user_id, article_id)))

    @get("/api/counts")
    async def get_counts(request: Request) -> Data[Counts]:
        return Data(await features.counters.of_user(request.user_id))

    return [list_articles, search_articles, list_contents, get_article, get_counts]
