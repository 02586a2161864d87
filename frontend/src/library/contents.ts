import { api, dataOf } from "../api/client";
import { ApiError, hasCode, ignoreApiError } from "../api/errors";
import { readStoredContent } from "../offline/copy";
import { isCurrent, receiveArticles } from "./articles";

const KEPT = 120;

const contents = new Map<number, string>();
const loading = new Map<number, Promise<unknown>>();

export const loadedContent = (id: number) => contents.get(id);

/** Fetches whole articles, and resolves to their text by id. Those that no longer exist are left out. */
export async function fetchArticles(ids: number[]): Promise<Map<number, string>> {
  const fetchedAt = performance.now();
  const found = await dataOf(api.GET("/api/articles/contents", { params: { query: { ids: ids.join() } } }));
  receiveArticles(
    found.map(({ content: _, ...article }) => article),
    fetchedAt,
  );
  return new Map(found.map(({ id, content }) => [id, content]));
}

function keep(id: number, content: string): void {
  contents.delete(id);
  contents.set(id, content);
  for (const oldest of contents.keys()) {
    if (contents.size <= KEPT) break;
    contents.delete(oldest);
  }
}

/** Brings these articles and their text up to date, without asking twice for any. */
export async function loadArticles(ids: number[]): Promise<void> {
  const wanted = ids.filter((id) => !loading.has(id) && !(contents.has(id) && isCurrent(id)));
  if (wanted.length > 0) {
    const request = fetchArticles(wanted)
      .then((found) => {
        for (const id of wanted) contents.delete(id);
        for (const [id, content] of found) keep(id, content);
      })
      .finally(() => {
        for (const id of wanted) loading.delete(id);
      });
    for (const id of wanted) loading.set(id, request);
  }
  await Promise.all(ids.map((id) => loading.get(id)));
}

export function prefetch(ids: (number | undefined)[]): void {
  loadArticles(ids.filter((id) => id !== undefined)).catch(ignoreApiError);
}

/** An article's text, from the server or else the offline copy. */
export async function loadContent(id: number): Promise<string> {
  try {
    await loadArticles([id]);
  } catch (error) {
    const stored = hasCode(error, "UNREACHABLE") ? await readStoredContent(id) : undefined;
    if (stored === undefined) throw error;
    keep(id, stored);
  }
  const content = contents.get(id);
  if (content === undefined) throw new ApiError(404, "NOT_FOUND", "There is nothing here.");
  return content;
}
