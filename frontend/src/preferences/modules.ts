import { signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { hasCode } from "../api/errors";
import type { Appearance, Module, ViewOptions } from "../api/types";
import { Shelf } from "../lib/storage";
import { type View, viewKey } from "../library/views";
import { defineAction } from "../sync/queue";

export const TEXT_SIZES = { min: 14, max: 28 };

const DEFAULT_APPEARANCE: Required<Appearance> = {
  theme: "system",
  language: "auto",
  typeface: "serif",
  text_size: 18,
  line_width: "normal",
  density: "comfortable",
  show_thumbnails: true,
};

/** Also read by public/theme.js. It outlives sign-out, so that the sign-in screen keeps the look. */
export const rememberedAppearance = new Shelf<Appearance>(localStorage, "appearance");

export const appearance = signal({ ...DEFAULT_APPEARANCE, ...rememberedAppearance.get() });
export const optionsByView = signal<Record<string, ViewOptions>>({});

const revisions = new Map<string, number>();

export function receiveModule({ name, revision, config }: Module): void {
  if (revision < (revisions.get(name) ?? 0)) return;
  revisions.set(name, revision);
  if (name === "appearance") {
    appearance.value = Object.assign({ ...DEFAULT_APPEARANCE }, config, ...appearanceAction.pending());
  } else if (name === "views") {
    const stored = config.views as Record<string, ViewOptions>;
    optionsByView.value = { ...stored, ...unconfirmedOptions() };
  }
}

export async function loadModules(): Promise<void> {
  for (const module of await dataOf(api.GET("/api/modules"))) receiveModule(module);
}

async function patchModule(name: string, config: Module["config"]): Promise<void> {
  const body = { revision: revisions.get(name) ?? 0, config };
  receiveModule(await dataOf(api.PATCH("/api/modules/{name}", { params: { path: { name } }, body })));
}

const appearanceAction = defineAction("appearance", async (change: Appearance) => {
  try {
    await patchModule("appearance", change);
  } catch (error) {
    // Another device got there first. Only the fields changed here are sent, so both changes hold.
    if (!hasCode(error, "STALE_REVISION")) throw error;
    await loadModules();
    await patchModule("appearance", change);
  }
});

export function setAppearance(change: Appearance): void {
  const before = appearance.value;
  appearance.value = { ...before, ...change };
  appearanceAction.enqueue(change, () => {
    appearance.value = before;
  });
}

export function stepTextSize(step: number): void {
  const size = appearance.value.text_size + step;
  if (size >= TEXT_SIZES.min && size <= TEXT_SIZES.max) setAppearance({ text_size: size });
}

// The server stores view options up to a second after it has accepted them.
const WRITE_BEHIND_MS = 3000;
const recentOptions = new Shelf<{ options: ViewOptions; at: number }>(sessionStorage, "view:");

const viewOptionsAction = defineAction("view-options", (to: { key: string; options: ViewOptions }) => {
  recentOptions.set({ options: to.options, at: Date.now() }, to.key);
  return api.PUT("/api/modules/views/{key}", { params: { path: { key: to.key } }, body: to.options });
});

function unconfirmedOptions(): Record<string, ViewOptions> {
  const recent = recentOptions.keys().flatMap((key) => {
    const sent = recentOptions.get(key);
    return sent && Date.now() - sent.at < WRITE_BEHIND_MS ? [{ key, options: sent.options }] : [];
  });
  return Object.fromEntries([...recent, ...viewOptionsAction.pending()].map((to) => [to.key, to.options]));
}

export const optionsOf = (view: View): ViewOptions => optionsByView.value[viewKey(view)] ?? {};

export function setViewOptions(view: View, change: ViewOptions): void {
  const key = viewKey(view);
  const before = optionsOf(view);
  const show = (options: ViewOptions) => {
    optionsByView.value = { ...optionsByView.value, [key]: options };
  };
  show({ ...before, ...change });
  viewOptionsAction.supersede((waiting) => waiting.key === key);
  viewOptionsAction.enqueue({ key, options: optionsOf(view) }, () => show(before));
}
