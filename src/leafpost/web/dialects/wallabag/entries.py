"""One entry: saving, changing, deleting, its tags and its EPUB."""

from litestar import delete, get, patch, post
from litestar.response import Stream

from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.saving.changes import Change
from leafpost.features.saving.saving import NewSave
from leafpost.web.api.exports import attachment
from leafpost.web.api.saving import WITH_A_PAGE
from leafpost.web.dialect import Routes
from leafpost.web.dialects.wallabag.arguments import arguments_of
from leafpost.web.dialects.wallabag.shapes import API, HIDDEN, Entries, Shape, tag
from leafpost.web.request import PathId, Request

ENTRY = API + "/entries/{entry_id:int}"
# Clients show the title that comes with the answer, and wait about ten seconds for it.
_PAGE_SECONDS = 6


def entry_routes(features: Features, entries: Entries) -> Routes:
    async def changed(request: Request, entry_id: int, change: Change) -> Shape:
        await entries.saved(request.visit, entry_id)
        if change != Change():
            await features.changes.apply(request.user_id, [entry_id], change)
        return await entries.one(request.visit, entry_id)

    @post(f"{API}/entries", **HIDDEN)
    async def create_entry(request: Request) -> Shape:
        given = await arguments_of(request.visit, WITH_A_PAGE)
        new = NewSave(
            given.text("url"),
            given.text("title") or None,
            given.tags(),
            given.text("content") or None,
            is_archived=given.flag("archive"),
            is_favorite=given.flag("starred"),
        )
        saved = await features.saving.save(request.user_id, new)
        await features.fetching.fetch_now(saved.id)
        await features.lists.await_page(request.user_id, saved.id, _PAGE_SECONDS)
        return await entries.one(request.visit, saved.id)

    @get(ENTRY, **HIDDEN)
    async def get_entry(request: Request, entry_id: PathId) -> Shape:
        return await entries.one(request.visit, entry_id)

    @patch(ENTRY, **HIDDEN)
    async def change_entry(request: Request, entry_id: PathId) -> Shape:
        given = await arguments_of(request.visit)
        marks = Marks(is_favorite=given.flag("starred"), is_archived=given.flag("archive"))
        return await changed(
            request, entry_id, Change(marks, given.text("title").strip() or None, given.tags() or None)
        )

    @delete(ENTRY, **HIDDEN)
    async def delete_entry(request: Request, entry_id: PathId) -> Shape:
        entry = await entries.one(request.visit, entry_id)
        await features.changes.remove(request.user_id, entry_id)
        return {"id": entry_id} if (await arguments_of(request.visit)).text("expect") == "id" else entry

    @get(f"{ENTRY}/export.epub", **HIDDEN)
    async def export_entry(request: Request, entry_id: PathId) -> Stream:
        await entries.saved(request.visit, entry_id)
        return attachment(await features.exports.epub(request.user_id, article_id=entry_id))

    @get(f"{API}/tags", **HIDDEN)
    async def list_all_tags(request: Request) -> list[Shape]:
        return [
            tag(label.id, label.name) | {"nbEntries": label.count}
            for label in await features.labels.of_user(request.user_id)
        ]

    @delete(API + "/tags/{tag_id:int}", **HIDDEN)
    async def delete_tag(request: Request, tag_id: PathId) -> Shape:
        label = await features.labels.get(request.user_id, tag_id)
        await features.labels.delete(request.user_id, tag_id)
        return tag(label.id, label.name)

    @get(f"{ENTRY}/tags", **HIDDEN)
    async def list_entry_tags(request: Request, entry_id: PathId) -> list[Shape]:
        return list((await entries.one(request.visit, entry_id))["tags"])

    @post(f"{ENTRY}/tags", **HIDDEN)
    async def add_entry_tags(request: Request, entry_id: PathId) -> Shape:
        return await changed(request, entry_id, Change(add_labels=(await arguments_of(request.visit)).tags()))

    @delete(ENTRY + "/tags/{tag_id:int}", **HIDDEN)
    async def remove_entry_tag(request: Request, entry_id: PathId, tag_id: PathId) -> Shape:
        label = await features.labels.get(request.user_id, tag_id)
        return await changed(request, entry_id, Change(remove_labels=[label.name]))

    return [
        *(create_entry, get_entry, change_entry, delete_entry, export_entry),
        *(list_all_tags, delete_tag, list_entry_tags, add_entry_tags, remove_entry_tag),
    ]
