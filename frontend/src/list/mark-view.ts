import { isReachable } from "../api/connection";
import { knownArticles } from "../library/articles";
import { markAllRead } from "../library/marks";
import { type View, viewKey, viewQuery, viewScope } from "../library/views";
import { markSuggestionsRead } from "../suggestions/drawing";
import { currentList } from "./current";
import { currentViewKey, readingRoute } from "./route";

/** In the view on show, this covers only what had arrived when its list was loaded. */
export function markViewRead(view: View, olderThanMs?: number): void {
  const isShown = currentViewKey.value === viewKey(view) && !readingRoute.value?.search;
  const list = isShown ? currentList.value : undefined;
  if (view.kind === "for-you") {
    markSuggestionsRead(list?.ids.value ?? []);
    return;
  }
  if ((list && list.maxId === undefined) || viewQuery(view).filter === "read") return;
  const older_than = olderThanMs ? new Date(Date.now() - olderThanMs).toISOString() : undefined;
  markAllRead(
    { ...viewScope(view), max_id: list?.maxId ?? newestKnownOffline(), older_than },
    () => list?.reopen(),
    list?.ids.value,
  );
}

/** A mark that is sent hours later must spare what arrives meanwhile. */
function newestKnownOffline(): number | undefined {
  return isReachable.value ? undefined : knownArticles().reduce((newest, { id }) => Math.max(newest, id), 0);
}
