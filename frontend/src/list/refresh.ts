import { isReachable } from "../api/connection";
import { refreshFeed } from "../feeds/subscriptions";
import { refreshAll } from "../imports/jobs";
import { feedsById } from "../library/feeds";
import type { View } from "../library/views";
import { currentList } from "./current";

/** Shows what has arrived, and asks the publishers for more. */
export async function refreshView(view: View): Promise<void> {
  const list = currentList.value;
  const feed = view.kind === "feed" ? feedsById.value.get(view.id) : undefined;
  if (feed?.is_active && !feed.is_local) await refreshFeed(feed);
  if (isReachable.value) void list?.reload();
  if (!feed) await refreshAll();
}
