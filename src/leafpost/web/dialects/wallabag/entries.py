"""One entry: saving, changing, deleting, its tags and its EPUB."""

from litestar import delete, get, patch, post
from litestar.response import Stream

from leafpost.domain.errors import MalformedError
from leafpost.domain.names import folded
from leafpost.features.catalogue import Features
from leafpost.features.library.marks import Marks
from leafpost.features.library.values import LabelNotFoundError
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
# The empty one is .json, which every path may end in.
_OTHER_FORMATS = ("", ".csv", ".html", ".mobi", ".pdf", ".txt", ".xml")


def entry_routes(features: Features, entries: Entries) -> Routes:
    async def changed(request: Request, entry_id: int, change: Change) -> Shape:
        await entries.check_saved(request.visit, entry_id)
        if change != Change():
            await features.changes.apply(request.user_id, [entry_id], change)
        return await entries.one(request.visit, entry_id)

    async def fetched(request: Request, entry_id: int) -> Shape:
        await features.fetching.fetch_now(entry_id)
        await features.lists.await_page(request.user_id, entry_id, _PAGE_SECONDS)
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
            keeps_spelling=True,
        )
        saved = await features.saving.save(request.user_id, new)
        return await fetched(request, saved.id)

    @patch(f"{ENTRY}/reload", **HIDDEN)
    async def reload_entry(request: Request, entry_id: PathId) -> Shape:
        await entries.check_saved(request.visit, entry_id)
        await features.saving.fetch_again(request.user_id, entry_id)
        return await fetched(request, entry_id)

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
        given, entry = await arguments_of(request.visit), await entries.one(request.visit, entry_id)
        await features.changes.remove(request.user_id, entry_id)
        return {"id": entry_id} if given.text("expect") == "id" else entry

    @get(f"{ENTRY}/export.epub", **HIDDEN)
    async def export_entry(request: Request, entry_id: PathId) -> Stream:
        await entries.check_saved(request.visit, entry_id)
        return attachment(await features.exports.epub(request.user_id, article_id=entry_id))

    @get([f"{ENTRY}/export{suffix}" for suffix in _OTHER_FORMATS], **HIDDEN)
    async def refuse_format(request: Request, entry_id: PathId) -> Shape:
        """Not a 404, which apps take to mean that the entry is gone."""
        await entries.check_saved(request.visit, entry_id)
        raise MalformedError("Leafpost exports an entry as EPUB only.")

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

    @delete(f"{API}/tags/label", **HIDDEN)
    async def delete_named_tags(request: Request) -> list[Shape]:
        names = set(map(folded, (await arguments_of(request.visit)).tags()))
        named = [
            label for label in await features.labels.of_user(request.user_id) if folded(label.name) in names
        ]
        if not named:
            raise LabelNotFoundError
        for label in named:
            await features.labels.delete(request.user_id, label.id)
        return [tag(label.id, label.name) for label in named]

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
        *(create_entry, get_entry, change_entry, delete_entry, reload_entry, export_entry, refuse_format),
        *(list_all_tags, delete_tag, delete_named_tags, list_entry_tags, add_entry_tags, remove_entry_tag),
    ]
