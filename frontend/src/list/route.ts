import { computed } from "@preact/signals";
import { place } from "../lib/router";
import { type CollectionName, collectionNames, type View, viewKey, viewPath } from "../library/views";

export interface Search {
  text: string;
  isEverywhere: boolean;
  isByRelevance: boolean;
}

/** A view, with the search made in it and the article open in it: /feed/12/345?q=moss */
export interface ReadingRoute {
  view: View;
  search?: Search;
  articleId?: number;
}

const PATTERN = new RegExp(
  `^/(?:(${collectionNames.join("|")})|(feed|folder|label|search)/(\\d{1,15}))(?:/(\\d{1,15}))?/?$`,
);

export const readingRoute = computed((): ReadingRoute | undefined => {
  const { path, params } = place.value;
  const [, collection, kind, id, articleId] = PATTERN.exec(path) ?? [];
  if (!collection && !kind) return undefined;
  const text = params.get("q");
  return {
    view: collection
      ? { kind: collection as CollectionName }
      : { kind: kind as "feed" | "folder" | "label" | "search", id: Number(id) },
    articleId: articleId ? Number(articleId) : undefined,
    search:
      text === null
        ? undefined
        : { text, isEverywhere: params.get("in") === "all", isByRelevance: params.get("by") === "relevance" },
  };
});

export const openArticleId = computed(() => readingRoute.value?.articleId);
export const currentViewKey = computed(() => readingRoute.value && viewKey(readingRoute.value.view));

export function readingHref({ view, articleId, search }: ReadingRoute): string {
  const path = viewPath(view) + (articleId ? `/${articleId}` : "");
  if (!search) return path;
  const params = new URLSearchParams({ q: search.text });
  if (search.isEverywhere) params.set("in", "all");
  if (search.isByRelevance) params.set("by", "relevance");
  return `${path}?${params}`;
}
