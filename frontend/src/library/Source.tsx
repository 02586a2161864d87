import type { Article } from "../api/types";
import { hostOf } from "../lib/addresses";
import { FeedIcon } from "./FeedIcon";
import { feedsById } from "./feeds";

/** An article's subscription as it is now, or what is left to say when it has none. */
export function sourceOf({ feed, url }: Article) {
  return (feed && feedsById.value.get(feed.id)) ?? { name: feed?.name ?? hostOf(url ?? "") };
}

export function Source({ article }: { article: Article }) {
  const source = sourceOf(article);
  return (
    <>
      <FeedIcon feed={source} />
      <span class="truncate" dir="auto">
        {source.name}
      </span>
    </>
  );
}
