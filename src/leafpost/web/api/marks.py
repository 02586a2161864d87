from datetime import datetime
from typing import Annotated, Literal

from litestar import patch, post, put
from litestar.params import JSONBody
from msgspec import UNSET, Meta, Struct, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.library.mark_all import MarkedAll
from leafpost.features.library.marks import Marks
from leafpost.features.library.values import FullArticle, Selection
from leafpost.features.saving.changes import Change
from leafpost.web.api.articles import is_uncategorized
from leafpost.web.api.envelopes import Data
from leafpost.web.api.images import with_proxied_images
from leafpost.web.api.saving import LabelNames
from leafpost.web.dialect import Routes
from leafpost.web.request import LARGEST_ID, Body, Id, PathId, Request, given


class _Marks(Body):
    is_read: bool | UnsetType = UNSET
    is_favorite: bool | UnsetType = UNSET
    is_saved: bool | UnsetType = UNSET
    is_archived: bool | UnsetType = UNSET

    def marks(self) -> Marks:
        return Marks(
            given(self.is_read), given(self.is_favorite), given(self.is_saved), given(self.is_archived)
        )


class ArticleChange(_Marks):
    title: str | UnsetType = UNSET
    labels: LabelNames | UnsetType = UNSET


class ArticlesChange(_Marks, kw_only=True):
    ids: Annotated[list[Id], Meta(min_length=1, max_length=1_000)]
    add_labels: LabelNames = []  # noqa: RUF012
    remove_labels: LabelNames = []  # noqa: RUF012


class Updated(Struct):
    updated: int


class MarkRead(Body):
    q: str | None = None
    feed_id: Id | None = None
    category_id: Id | None = None
    category: Literal["uncategorized"] | None = None
    label_id: Id | None = None
    filter: Literal["all", "unread", "favorites", "saved", "archived"] = "all"
    older_than: Annotated[datetime, Meta(tz=True)] | None = None
    max_id: Annotated[int, Meta(ge=0, le=LARGEST_ID)] | None = None


class Restored(Struct):
    restored: int


class Position(Body):
    position: Annotated[float, Meta(ge=0, le=1)]


def mark_routes(features: Features) -> Routes:
    changes, mark_all = features.changes, features.mark_all

    @patch("/api/articles/{article_id:int}")
    async def mark_article(
        request: Request, article_id: PathId, data: JSONBody[ArticleChange]
    ) -> Data[FullArticle]:
        change = Change(data.marks(), given(data.title), given(data.labels))
        article = await changes.apply_to_one(request.user_id, article_id, change)
        return Data(with_proxied_images(features.images, article))

    @patch("/api/articles")
    async def mark_articles(request: Request, data: JSONBody[ArticlesChange]) -> Data[Updated]:
        """Stale ids are passed over; `updated` counts the others."""
        change = Change(data.marks(), add_labels=data.add_labels, remove_labels=data.remove_labels)
        return Data(Updated(await changes.apply(request.user_id, data.ids, change)))

    @post("/api/articles/mark-read", status_code=200)
    async def mark_all_read(request: Request, data: JSONBody[MarkRead]) -> Data[MarkedAll]:
        """Give the list's `max_id`, so that what arrived since stays unread. `q` is as in /api/search."""
        selection = Selection(
            data.filter,
            data.feed_id,
            data.category_id,
            is_uncategorized(data.category, data.category_id),
            data.max_id,
            older_than=int(data.older_than.timestamp()) if data.older_than else None,
            label_id=data.label_id,
        )
        return Data(await mark_all.mark_read(request.user_id, selection, data.q))

    @post("/api/articles/mark-read/{undo_id:int}/undo", status_code=200)
    async def undo_mark_all_read(request: Request, undo_id: PathId) -> Data[Restored]:
        """Works for a day."""
        return Data(Restored(await mark_all.undo(request.user_id, undo_id)))

    @put("/api/articles/{article_id:int}/position", status_code=202)
    async def set_position(request: Request, article_id: PathId, data: JSONBody[Position]) -> Data[Position]:
        """How far the article has been read, from 0 to 1. It is written within a second."""
        await features.positions.set(request.user_id, article_id, data.position)
        return Data(data)

    return [mark_article, mark_articles, mark_all_read, undo_mark_all_read, set_position]
