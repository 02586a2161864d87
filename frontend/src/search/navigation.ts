import { navigate, returnTo } from "../lib/router";
import { readingHref, readingRoute, type Search } from "../list/route";

const BLANK: Search = { text: "", isEverywhere: false, isByRelevance: false };

export function searchEverywhere(text: string): void {
  navigate(readingHref({ view: { kind: "all" }, search: { ...BLANK, text } }));
}

export function openSearch(): void {
  const route = readingRoute.value;
  if (!route) searchEverywhere("");
  else if (route.search) document.querySelector<HTMLInputElement>(".search-bar input")?.select();
  else navigate(readingHref({ ...route, search: BLANK }), { resume: true });
}

export function changeSearch(change: Partial<Search>): void {
  const route = readingRoute.value;
  if (!route?.search) return;
  const search = { ...route.search, ...change };
  navigate(readingHref({ view: route.view, search }), { replace: true, resume: search.text === "" });
}

export function closeSearch(): void {
  const route = readingRoute.value;
  if (route?.search) returnTo(readingHref({ view: route.view }));
}
