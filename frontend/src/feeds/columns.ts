import type { Feed, FeedStatistics } from "../api/types";
import { collator } from "../i18n/format";
import { isFailing } from "../library/feeds";

export interface FeedLine {
  feed: Feed;
  statistics?: FeedStatistics;
}

export const shareRead = ({ statistics }: FeedLine) =>
  statistics?.total ? 1 - statistics.unread / statistics.total : undefined;

const timeOf = (time: string | null | undefined) => (time ? Date.parse(time) : 0);

/** What each column sorts by, in the table's order. */
const SORT_KEYS = {
  name: ({ feed }) => feed.name,
  folder: ({ feed }) => feed.category?.name ?? "",
  perWeek: ({ feed }) => feed.posts_per_week,
  shareRead: (line) => shareRead(line) ?? -1,
  lastPost: ({ statistics }) => timeOf(statistics?.last_post_at),
  lastSuccess: ({ feed }) => timeOf(feed.last_success_at),
  status: ({ feed }) => (isFailing(feed) ? 0 : feed.is_active ? 2 : 1),
} satisfies Record<string, (line: FeedLine) => string | number>;

export type Column = keyof typeof SORT_KEYS;
export const COLUMNS = Object.keys(SORT_KEYS) as Column[];

export interface Sort {
  column: Column;
  isDescending: boolean;
}

export function sorted(lines: FeedLine[], { column, isDescending }: Sort): FeedLine[] {
  const { compare } = collator.value;
  return lines
    .map((line) => ({ line, key: SORT_KEYS[column](line) }))
    .sort((a, b) => {
      const order = typeof a.key === "string" ? compare(a.key, String(b.key)) : a.key - Number(b.key);
      return (isDescending ? -order : order) || compare(a.line.feed.name, b.line.feed.name);
    })
    .map(({ line }) => line);
}
