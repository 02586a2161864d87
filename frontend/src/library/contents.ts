import { batch, signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { ApiError, hasCode, ignoreApiError } from "../api/errors";
import type { Detail } from "../api/types";
import { readStoredContent, storedIds, writeContents } from "../offline/copy";
import { expireArticle, isCurrent, receiveArticles } from "./articles";

const KEPT = 120;

const contents = new Map<number, Detail>();
const loading = new Map<number, Promise<unknown>>();
const revision = signal(0);

/** An article's text and highlights. Whatever reads them is redrawn when they change. */
export const loadedDetail = (id: number) => (revision.value > 0 ? contents.get(id) : undefined);

/** Fetches whole articles, and resolves to their details by id. Those that no longer exist are left out. */
export async function fetchArticles(ids: number[]) {
  const fetchedAt = performance.now();
  const found = await dataOf(api.GET("/api/articles/contents", { params: { query: { ids: ids.join() } } }));
  const parts = found.map(({ content, highlights, is_full_page, has_feed_text, ...article }) => ({
    article,
    detail: { content, highlights, is_full_page, has_feed_text, updated_at: article.updated_at },
  }));
  receiveArticles(
    parts.map(({ article }) => article),
    fetchedAt,
  );
  return new Map(parts.map(({ article, detail }) => [article.id, detail]));
}

export function reviseDetail(id: number, change: (detail: Detail) => Partial<Detail>): void {
  const known = contents.get(id);
  if (known) keep(id, { ...known, ...change(known) });
}

function keep(id: number, content: Detail): void {
  contents.delete(id);
  contents.set(id, content);
  for (const oldest of contents.keys()) {
    if (contents.size <= KEPT) break;
    contents.delete(oldest);
  }
  revision.value++;
}

/** Brings these articles and their text up to date, without asking twice for any. */
export async function loadArticles(ids: number[]): Promise<void> {
  const wanted = ids.filter((id) => !loading.has(id) && !(contents.has(id) && isCurrent(id)));
  if (wanted.length > 0) {
    const request = fetchArticles(wanted)
      .then((found) => {
        for (const id of wanted) contents.delete(id);
        batch(() => {
          for (const [id, content] of found) keep(id, content);
        });
        void writeContents([...found].filter(([id]) => storedIds.peek()?.includes(id)));
      })
      .finally(() => {
        for (const id of wanted) loading.delete(id);
      });
    for (const id of wanted) loading.set(id, request);
  }
  await Promise.all(ids.map((id) => loading.get(id)));
}

/** For an article that has just changed. A request that is under way may predate the change. */
export async function reloadArticle(id: number): Promise<void> {
  await loading.get(id)?.catch(ignoreApiError);
  expireArticle(id);
  await loadArticles([id]).catch(ignoreApiError);
}

export function prefetch(ids: (number | undefined)[]): void {
  loadArticles(ids.filter((id) => id !== undefined)).catch(ignoreApiError);
}

/** An article's text, from the server or else the offline copy. */
export async function loadContent(id: number): Promise<Detail> {
  try {
    await loadArticles([id]);
  } catch (error) {
    const stored = hasCode(error, "UNREACHABLE")
      ? (contents.get(id) ?? (await readStoredContent(id)))
      : undefined;
    if (stored === undefined) throw error;
    keep(id, stored);
  }
  const content = contents.get(id);
  if (content === undefined) throw new ApiError(404, "NOT_FOUND", "There is nothing here.");
  return content;
}
