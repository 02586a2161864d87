import type { Feed } from "../api/types";

export const isNewsletter = (feed: Feed | undefined) => !!feed?.feed_url.startsWith("leafpost:newsletters/");
