import { signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { hasCode, ignoreApiError } from "../api/errors";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { titleAction } from "../library/actions";
import { changeArticle, deletedIds, headlineOf } from "../library/articles";
import { loadedDetail, reloadArticle } from "../library/contents";
import { loadCounts, shiftTotals } from "../library/counts";
import { closeArticle, currentList } from "../list/current";
import { openArticleId } from "../list/route";
import { defineAction } from "../sync/queue";
import { unlessUndone } from "../ui/delayed";
import { showFailure } from "../ui/toasts";

const send = (body: { url: string }) => dataOf(api.POST("/api/articles", { body }));
const saveAction = defineAction("save-page", send);

const deleteAction = defineAction("delete-page", (path: { article_id: number }) =>
  api.DELETE("/api/articles/{article_id}", { params: { path } }),
);

/** Resolves to the article's id, or to nothing if the address must wait for a connection. */
export async function savePage(url: string): Promise<number | undefined> {
  try {
    const { id } = await send({ url });
    await loadCounts().catch(ignoreApiError);
    return id;
  } catch (error) {
    if (!hasCode(error, "UNREACHABLE")) throw error;
    saveAction.enqueue({ url });
  }
}

export function deletePage(article: Article): void {
  const { id } = article;
  if (deletedIds.has(id)) return;
  const putBack = currentList.value?.drop(id);
  deletedIds.add(id);
  shiftTotals(article, undefined);
  if (openArticleId.value === id) closeArticle();
  const undo = () => {
    deletedIds.delete(id);
    shiftTotals(undefined, article);
    putBack?.();
  };
  unlessUndone(t().saving.deleted(headlineOf(article)), {
    undo,
    commit: () => deleteAction.enqueue({ article_id: id }, undo),
  });
}

export function retitle({ id, title: before }: Article, title: string): void {
  changeArticle(id, { title });
  titleAction.enqueue({ id, title }, () => changeArticle(id, { title: before }));
}

export async function fetchPage({ id, page_status }: Article): Promise<void> {
  changeArticle(id, { page_status: "pending" });
  try {
    await api.POST("/api/articles/{article_id}/fetch", { params: { path: { article_id: id } } });
    await reloadArticle(id);
  } catch (error) {
    changeArticle(id, { page_status });
    showFailure(error);
  }
}

/** The article that shows its other text: the feed's own in place of the page, or a PDF's words. */
export const otherTextId = signal<number>();

/** The way to an article's other text, if it has one or one can be fetched. */
export function textSwitchOf(article: Article): { label: string; run(): unknown } | undefined {
  const words = t().saving;
  const detail = loadedDetail(article.id);
  const isOther = otherTextId.value === article.id;
  const run = () => {
    otherTextId.value = isOther ? undefined : article.id;
  };
  if (article.kind === "pdf") return { label: isOther ? words.showPages : words.showText, run };
  if (detail?.has_feed_text) return { label: isOther ? words.fullPage : words.feedText, run };
  if (!detail || detail.is_full_page || !article.feed || !article.url || article.page_status)
    return undefined;
  return { label: words.fullPage, run: () => fetchPage(article) };
}
