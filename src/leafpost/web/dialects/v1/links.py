"""Articles, under both of their names: `links` and `articles`."""

import asyncio
from typing import Literal

from litestar import get, patch, post
from litestar.params import FromPath

from leafpost.features.catalogue import Features
from leafpost.features.library.criteria import Criteria, Place, State
from leafpost.features.library.marks import Marks
from leafpost.features.library.values import Article, ArticleNotFoundError
from leafpost.features.saving.changes import Change
from leafpost.features.saving.saving import NewSave
from leafpost.formats.markdown import html_as_markdown
from leafpost.web.dialect import Routes
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.bodies import read_body
from leafpost.web.dialects.v1.checks import HIDDEN, Query, Shape, require
from leafpost.web.dialects.v1.shapes import Links, highlight, id_of, link_fields
from leafpost.web.dialects.v1.subscriptions import SUBSCRIPTION
from leafpost.web.request import Body, PathId, Request

_MOST_LABELS = 100


class NewLink(Body):
    url: str | None = None
    title: str | None = None
    labels: list[str] | None = None


class LinkChange(Body):
    is_read: bool | None = None
    is_starred: bool | None = None
    is_saved: bool | None = None
    archived: bool | None = None
    labels: list[str] | None = None
    reading_progress: float | None = None
    reading_progress_anchor_index: int | None = None


def criteria_of(query: Query, archived: bool | None, *places: Place) -> Criteria:
    """`archived` is what holds unless the query says otherwise."""
    if query.text("archived"):
        archived = query.flag("archived")
    within: list[State | Place] = [*places]
    without: list[State | Place] = []
    if (is_read := query.flag("is_read")) is not None:
        within.append("read" if is_read else "unread")
    states: dict[State, bool | None] = {
        "favorites": query.flag("is_starred"),
        "saved": query.flag("is_saved"),
        "archived": archived,
    }
    for state, is_wanted in states.items():
        if is_wanted is not None:
            (within if is_wanted else without).append(state)
    kinds: dict[str, Literal["feed", "category", "label"]] = {
        "feed_id": "feed",
        "folder_id": "category",
        "label_id": "label",
    }
    within += (Place(kind, key) for name, kind in kinds.items() if (key := query.number(name)))
    return Criteria(tuple(within), tuple(without), published_since=query.time("since"))


async def page_of_links(
    features: Features, user_id: int, criteria: Criteria, page: int, size: int
) -> tuple[list[Article], bool]:
    """Newest first, and whether more follow."""
    ids = await features.syncing.ids(
        user_id, criteria, by="published", limit=size + 1, offset=(page - 1) * size
    )
    return await features.lists.summaries(user_id, ids[:size]), len(ids) > size


def link_routes(features: Features, pictures: Pictures, noun: str) -> Routes:
    one = f"/v1/{noun}s/{{slug:str}}"
    shapes = Links(features, pictures)

    async def listed(request: Request, *places: Place) -> Shape:
        query = Query(request)
        criteria, (page, size) = criteria_of(query, False, *places), query.page()
        articles, has_more = await page_of_links(features, request.user_id, criteria, page, size)
        return {
            f"{noun}s": await shapes.shaped(request.visit, articles, _in_a_list),
            "metadata": {"current_page": page, "page_size": size, "has_more": has_more},
        }

    async def in_full(request: Request, link_id: int) -> Shape:
        article = await features.lists.article(request.user_id, link_id)
        text = await asyncio.to_thread(html_as_markdown, pictures.content(request.visit, article.content))
        more = {"text_content": text, "highlights": [highlight(passage) for passage in article.highlights]}
        for link in await shapes.shaped(request.visit, [article], link_fields):
            return {noun: link | more}
        raise ArticleNotFoundError

    @get(f"/v1/{noun}s", **HIDDEN)
    async def list_links(request: Request) -> Shape:
        return await listed(request)

    @get(f"{SUBSCRIPTION}/{noun}s", **HIDDEN)
    async def list_subscription_links(request: Request, subscription_id: PathId) -> Shape:
        await features.subscriptions.get(request.user_id, subscription_id)
        return await listed(request, Place("feed", subscription_id))

    @post(f"/v1/{noun}s", **HIDDEN)
    async def create_link(request: Request) -> Shape:
        new = await read_body(request, NewLink)
        require(("url", new.url, "must be provided"), _few_labels(new.labels))
        saved = await features.saving.save(
            request.user_id, NewSave(new.url or "", new.title, new.labels or [])
        )
        await features.fetching.fetch_now(saved.id)
        return await in_full(request, saved.id)

    @get(one, **HIDDEN)
    async def get_link(request: Request, slug: FromPath[str]) -> Shape:
        return await in_full(request, id_of(slug))

    @patch(one, **HIDDEN)
    async def change_link(request: Request, slug: FromPath[str]) -> Shape:
        given = await read_body(request, LinkChange)
        progress, anchor = given.reading_progress, given.reading_progress_anchor_index
        require(
            ("reading_progress", 0 <= (progress or 0) <= 1, "must be between 0 and 1"),
            ("reading_progress_anchor_index", (anchor or 0) >= 0, "must not be negative"),
            ("reading_progress_anchor_index", (anchor or 0) < 2**31, "is too large"),
            _few_labels(given.labels),
        )
        if given == LinkChange():
            return {"message": "no changes applied"}
        change = Change(
            Marks(given.is_read, given.is_starred, given.is_saved, given.archived), labels=given.labels
        )
        if change != Change() and not await features.changes.apply(request.user_id, [id_of(slug)], change):
            raise ArticleNotFoundError
        if progress is not None or anchor is not None:
            await features.positions.store_now(request.user_id, id_of(slug), progress, anchor)
        return {"message": "link successfully updated"}

    return [list_links, list_subscription_links, create_link, get_link, change_link]


def _in_a_list(article: Article) -> Shape:
    return link_fields(article) | ({"description": article.summary} if article.summary else {})


def _few_labels(labels: list[str] | None) -> tuple[str, bool, str]:
    return "labels", len(labels or ()) <= _MOST_LABELS, f"must not be more than {_MOST_LABELS}"
