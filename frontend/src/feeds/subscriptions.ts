import { batch } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { Feed, Folder } from "../api/types";
import { t } from "../i18n";
import { loadCounts } from "../library/counts";
import { dropFeeds, feeds, feedsByFolder, folders, loadFeeds, putFeeds } from "../library/feeds";
import { currentList } from "../list/current";
import { handOnFolder, searchesIn, withLostSearches } from "../search/places";
import { showFailure, showToast } from "../ui/toasts";

const idsOf = (chosen: Feed[]) => chosen.map((feed) => feed.id);

/** Shows a change at once and sends it; puts things back, with a message, if that fails. */
async function optimistically(show: () => void, send: () => Promise<unknown>): Promise<boolean> {
  const before = { feeds: feeds.value, folders: folders.value };
  batch(show);
  try {
    await send();
  } catch (error) {
    batch(() => {
      feeds.value = before.feeds;
      folders.value = before.folders;
    });
    showFailure(error);
    return false;
  }
  await Promise.all([loadFeeds(), loadCounts()]).catch(ignoreApiError);
  return true;
}

function changeFeeds(chosen: Feed[], shown: Partial<Feed>, body: { category_id?: number | null }) {
  return optimistically(
    () => putFeeds(chosen.map((feed) => ({ ...feed, ...shown }))),
    () => api.PATCH("/api/feeds", { body: { ids: idsOf(chosen), is_active: shown.is_active, ...body } }),
  );
}

export function moveFeeds(chosen: Feed[], folder: Folder | null): Promise<boolean> {
  return changeFeeds(chosen, { category: folder }, { category_id: folder?.id ?? null });
}

export function setFeedsActive(chosen: Feed[], isActive: boolean): Promise<boolean> {
  return changeFeeds(chosen, { is_active: isActive }, {});
}

/** Does something at once, and offers to take it back. */
function withUndo(message: string, done: Promise<boolean>, undo: () => Promise<unknown>): void {
  const dismiss = showToast(message, { undo: async () => (await done) && undo() });
  void done.then((succeeded) => succeeded || dismiss());
}

export function unsubscribe(chosen: Feed[]): void {
  const body = { ids: idsOf(chosen) };
  const relist = () => void currentList.value?.reload();
  withUndo(
    withLostSearches(
      t().feeds.unsubscribed(chosen.length, chosen[0]?.name ?? ""),
      searchesIn("feed_id", body.ids),
    ),
    optimistically(
      () => dropFeeds(chosen),
      () => api.POST("/api/feeds/unsubscribe", { body }).then(relist),
    ),
    () =>
      optimistically(
        () => putFeeds(chosen),
        () => api.POST("/api/feeds/restore", { body }).then(relist),
      ),
  );
}

export async function refreshFeed(feed: Feed): Promise<void> {
  try {
    const path = { feed_id: feed.id };
    const result = await dataOf(api.POST("/api/feeds/{feed_id}/refresh", { params: { path } }));
    putFeeds([result.feed]);
    showToast(t().feeds.refreshed(result.imported_articles));
  } catch (error) {
    showFailure(error);
  }
}

export async function createFolder(name: string): Promise<Folder> {
  const folder = await dataOf(api.POST("/api/categories", { body: { name } }));
  await loadFeeds();
  return folder;
}

export async function renameFolder(folder: Folder, name: string): Promise<void> {
  const params = { path: { category_id: folder.id } };
  await api.PATCH("/api/categories/{category_id}", { params, body: { name } });
  await loadFeeds();
}

export function deleteFolder(folder: Folder): void {
  const inside = feedsByFolder.value.get(folder.id) ?? [];
  const searches = searchesIn("category_id", [folder.id]);
  async function restore(): Promise<void> {
    const again = await createFolder(folder.name);
    if (inside.length > 0) await moveFeeds(inside, again);
    await handOnFolder(folder.id, again.id, searches);
  }
  withUndo(
    withLostSearches(t().folders.deleted(folder.name), searches),
    optimistically(
      () => {
        putFeeds(inside.map((feed) => ({ ...feed, category: null })));
        folders.value = folders.value.filter(({ id }) => id !== folder.id);
      },
      () => api.DELETE("/api/categories/{category_id}", { params: { path: { category_id: folder.id } } }),
    ),
    () => restore().catch(showFailure),
  );
}
