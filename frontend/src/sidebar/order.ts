import type { Folder } from "../api/types";
import { feeds, feedsByFolder, sortedFolders } from "../library/feeds";
import { labels } from "../library/labels";
import { collectionNames, type View } from "../library/views";
import { optionsOf } from "../preferences/modules";
import { savedSearches } from "../search/saved";

/** Beyond this many feeds, folders start closed. */
const FEEDS_AT_A_GLANCE = 40;

export function isCollapsed({ id }: Folder): boolean {
  return optionsOf({ kind: "folder", id }).collapsed ?? feeds.value.length > FEEDS_AT_A_GLANCE;
}

/** The views as the sidebar lists them, top to bottom. */
export function viewsInOrder({ withCollapsed = false } = {}): View[] {
  const feedsIn = (folderId: number | null) =>
    (feedsByFolder.value.get(folderId) ?? []).map(({ id }): View => ({ kind: "feed", id }));
  return [
    ...collectionNames.map((kind) => ({ kind })),
    ...sortedFolders.value.flatMap((folder): View[] => [
      { kind: "folder", id: folder.id },
      ...(withCollapsed || !isCollapsed(folder) ? feedsIn(folder.id) : []),
    ]),
    ...feedsIn(null),
    ...labels.value.map(({ id }): View => ({ kind: "label", id })),
    ...savedSearches.value.map(({ id }): View => ({ kind: "search", id })),
  ];
}
