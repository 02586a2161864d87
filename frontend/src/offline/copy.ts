import { signal } from "@preact/signals";
import { clear, createStore, delMany, get, keys, set, setMany } from "idb-keyval";
import type { Article, Detail, Feed, Folder, Label, ViewOptions } from "../api/types";
import type { Tally } from "../library/counts";

/** The signed-in account's offline copy. It is a convenience: a browser that refuses it loses nothing. */

export interface StoredLibrary {
  feeds: Feed[];
  folders: Folder[];
  labels: Label[];
  tally: Tally;
  optionsByView: Record<string, ViewOptions>;
  articles: Article[];
}

type StoredDetail = Detail & Pick<Article, "updated_at">;

const LIBRARY = "library";
const IMAGES = "leafpost-images";

const store = createStore("leafpost", "offline");
const unavailable = () => undefined;

/** The articles whose text is stored; undefined until this tab knows. */
export const storedIds = signal<number[]>();

/** Writes are refused once the copy is wiped, so that a download under way cannot refill it. */
let isOpen = false;

export function openCopy(): void {
  isOpen = true;
}

export const readLibrary = () => get<StoredLibrary>(LIBRARY, store).catch(unavailable);
export const readStoredContent = (id: number) => get<StoredDetail>(id, store).catch(unavailable);

export async function writeLibrary(library: StoredLibrary): Promise<void> {
  if (isOpen) await set(LIBRARY, library, store).catch(unavailable);
}

export async function writeContents(contents: Iterable<[number, StoredDetail]>): Promise<void> {
  if (isOpen) await setMany([...contents], store).catch(unavailable);
}

/** Drops the text of all but these articles. */
export async function keepOnlyContents(wanted: Set<number>): Promise<void> {
  const ids = ((await keys(store).catch(unavailable)) ?? []).filter((key) => typeof key === "number");
  const unwanted = ids.filter((id) => !wanted.has(id));
  await delMany(unwanted, store).catch(unavailable);
}

/** Makes the image cache hold these addresses and no others. The service worker answers from it. */
export async function keepOnlyImages(addresses: string[]): Promise<void> {
  if (!isOpen || !("caches" in window)) return;
  const cache = await caches.open(IMAGES);
  const wanted = new Set(addresses.map((address) => new URL(address, location.origin).href));
  for (const request of await cache.keys()) if (!wanted.delete(request.url)) await cache.delete(request);
  // One at a time, to leave the connections to the person who is reading.
  for (const address of wanted) {
    if (!isOpen || !navigator.onLine) return;
    const response = await fetch(address, { priority: "low" }).catch(unavailable);
    if (response?.ok) await cache.put(address, response).catch(unavailable);
  }
}

export async function wipeCopy(): Promise<void> {
  isOpen = false;
  storedIds.value = undefined;
  await Promise.all([clear(store).catch(unavailable), "caches" in window && caches.delete(IMAGES)]);
}
