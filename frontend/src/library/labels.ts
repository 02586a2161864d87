import { signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import type { Label } from "../api/types";

/** In the reader's own order. */
export const labels = signal<Label[]>([]);

/** Deleted or merged here, while Undo is still on offer. */
export const leavingLabelIds = new Set<number>();

export const labelOf = (id: number) => labels.value.find((label) => label.id === id);
export const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
export const labelNamed = (name: string) => labels.value.find((label) => isSameName(label.name, name));

let latestLoad = 0;

export async function loadLabels(): Promise<void> {
  const load = ++latestLoad;
  const loaded = await dataOf(api.GET("/api/labels"));
  if (load === latestLoad) labels.value = loaded.filter(({ id }) => !leavingLabelIds.has(id));
}
