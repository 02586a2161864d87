import { batch, effect } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { Article, ListQuery } from "../api/types";
import { exclusively } from "../lib/locks";
import { beforeLeaving, coalesced } from "../lib/timing";
import { isWaiting } from "../library/actions";
import { articleOf, receiveArticles } from "../library/articles";
import { fetchArticles } from "../library/contents";
import { tally } from "../library/counts";
import { feeds, feedsById, folders } from "../library/feeds";
import { labels } from "../library/labels";
import { optionsByView } from "../preferences/modules";
import {
  keepOnlyContents,
  keepOnlyImages,
  openCopy,
  readLibrary,
  readStoredContent,
  storedIds,
  writeContents,
  writeLibrary,
} from "./copy";

const KEPT: ListQuery[] = [
  { filter: "saved", per_page: 100 },
  { filter: "unread", per_page: 100 },
  { filter: "favorites", per_page: 25 },
];
const ARTICLES_A_REQUEST = 25;
const IMAGES_AN_ARTICLE = { saved: 60, other: 12 };
const FIRST_DOWNLOAD_MS = 1500;
const SAVED_DOWNLOAD_MS = 3000;
const LATER_DOWNLOADS_MS = 20_000;

export const storedArticles = () => (storedIds.value ?? []).flatMap((id) => articleOf(id) ?? []);

const refreshCopy = () => exclusively("offline-copy", download).catch(ignoreApiError);
export const refreshCopySoon = coalesced(refreshCopy, LATER_DOWNLOADS_MS);
/** Someone who saves a page may be about to lose the connection. */
export const refreshCopyForSaved = coalesced(refreshCopy, SAVED_DOWNLOAD_MS);

async function download(): Promise<void> {
  const fetchedAt = performance.now();
  const pages = await Promise.all(
    KEPT.map((query) => dataOf(api.GET("/api/articles", { params: { query } }))),
  );
  const articles = pages.flat();
  receiveArticles(articles, fetchedAt);

  const wanted = new Set(articles.map(({ id }) => id));
  await keepOnlyContents(wanted);
  const stored = await Promise.all(articles.map(({ id }) => readStoredContent(id)));
  const outdated = articles.filter(
    (article, index) => stored[index]?.updated_at !== article.updated_at || !stored[index]?.content,
  );
  const missing = [...new Set(outdated.map(({ id }) => id))];
  while (missing.length > 0) await writeContents(await fetchArticles(missing.splice(0, ARTICLES_A_REQUEST)));
  storedIds.value = [...wanted];
  saveLibrary.flush();

  const savesData = (navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
  if (!savesData) await keepOnlyImages((await Promise.all(articles.map(imagesOf))).flat());
}

async function imagesOf(article: Article): Promise<string[]> {
  const template = document.createElement("template");
  template.innerHTML = (await readStoredContent(article.id))?.content ?? "";
  const inText = [...template.content.querySelectorAll("img")].map((image) => image.getAttribute("src"));
  const feed = article.feed && feedsById.peek().get(article.feed.id);
  const most = IMAGES_AN_ARTICLE[isWaiting(article) ? "saved" : "other"];
  return [feed?.icon_url, article.image_url, ...inText.slice(0, most)].filter(
    (address): address is string => address?.startsWith("/api/") === true,
  );
}

const library = () => ({
  feeds: feeds.value,
  folders: folders.value,
  labels: labels.value,
  tally: tally.value,
  optionsByView: optionsByView.value,
  articles: storedArticles(),
});

const saveLibrary = coalesced(() => writeLibrary(library()), 500);
beforeLeaving(saveLibrary.flush);

/** Keeps the offline copy up to date. Returns a function that stops. */
export function keepOfflineCopy(): () => void {
  openCopy();
  const firstDownload = setTimeout(refreshCopy, FIRST_DOWNLOAD_MS);
  const stopSaving = effect(() => {
    // Until this tab knows which articles are stored, it would write an empty list over them.
    if (storedIds.value && library()) saveLibrary();
  });
  return () => {
    clearTimeout(firstDownload);
    stopSaving();
  };
}

/** Fills the app from the offline copy. False if there is none. */
export async function restoreLibrary(): Promise<boolean> {
  const stored = await readLibrary();
  if (!stored) return false;
  batch(() => {
    feeds.value = stored.feeds;
    folders.value = stored.folders;
    labels.value = stored.labels;
    tally.value = stored.tally;
    optionsByView.value = stored.optionsByView;
    receiveArticles(stored.articles, -1);
    storedIds.value = stored.articles.map(({ id }) => id);
  });
  return true;
}
