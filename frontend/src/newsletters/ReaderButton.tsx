import { useEffect, useState } from "preact/hooks";
import type { Article } from "../api/types";
import { feedsById } from "../library/feeds";
import { isNewsletter } from "./feeds";

/** Its code is loaded with the first newsletter. Offline there is no button, and nothing else to show. */
export function ReaderButton({ article: { feed } }: { article: Article }) {
  const [module, setModule] = useState<typeof import("./Unsubscribe")>();
  const feedId = feed && isNewsletter(feedsById.value.get(feed.id)) ? feed.id : undefined;
  useEffect(() => {
    if (feedId) import("./Unsubscribe").then(setModule, () => undefined);
  }, [feedId]);
  return module && feedId ? <module.UnsubscribeFromFeed feedId={feedId} /> : null;
}
