"""Unread articles that resemble the favourites."""

from typing import Literal

from litestar import get
from litestar.params import FromQuery

from leafpost.domain.errors import InvalidError
from leafpost.features.catalogue import Features
from leafpost.features.library.values import Selection
from leafpost.features.suggestions.suggestions import SuggestedArticle
from leafpost.web.api.articles import is_uncategorized
from leafpost.web.api.envelopes import Data
from leafpost.web.api.images import with_proxied_images
from leafpost.web.dialect import Routes
from leafpost.web.request import QueryId, Request

_KNOWN = {"category_id", "category", "page"}


def suggestion_routes(features: Features) -> Routes:
    @get("/api/recommendations")
    async def list_recommendations(
        request: Request,
        category_id: QueryId = None,
        category: FromQuery[Literal["uncategorized"] | None] = None,
    ) -> Data[list[SuggestedArticle]]:
        """Up to 48, drawn afresh at each call, the newest first. `page` is accepted and ignored."""
        if unknown := request.query_params.keys() - _KNOWN:
            raise InvalidError(fields=dict.fromkeys(sorted(unknown), "This parameter is not known."))
        selection = Selection(
            category_id=category_id, is_uncategorized=is_uncategorized(category, category_id)
        )
        drawn = await features.suggestions.draw(request.user_id, selection)
        return Data([with_proxied_images(features.images, article) for article in drawn])

    return [list_recommendations]
