import { signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import type { Highlight, Passage } from "../api/types";
import { t } from "../i18n";
import { loadedDetail, reviseDetail } from "../library/contents";
import { defineAction, queueLength } from "../sync/queue";
import { showToast } from "../ui/toasts";

export const COLOURS = {
  yellow: "#ffeb3b",
  green: "#8bd48b",
  blue: "#7cc0f5",
  pink: "#f79ac0",
  purple: "#bda0f0",
};

/** Goes up when highlights may have changed anywhere. */
export const highlightsEdition = signal(0);

type Change = Partial<Pick<Highlight, "note" | "color">>;

interface Step {
  /** As it was. Its id is negative if the server had not seen it yet. */
  highlight: Highlight;
  change?: Change;
  isRemoved?: boolean;
}

/** The server's own rule, which lets a highlight made offline be changed before it has an id. */
export const isSame = (a: Highlight, b: Highlight) =>
  a.id === b.id ||
  (Math.min(a.id, b.id) < 0 &&
    a.quote === b.quote &&
    (a.quote
      ? a.prefix.trim() === b.prefix.trim() && a.suffix.trim() === b.suffix.trim()
      : a.note === b.note));

function apply(highlights: Highlight[], { highlight, change, isRemoved }: Step): Highlight[] {
  const index = highlights.findIndex((other) => isSame(other, highlight));
  const known = highlights[index];
  if (isRemoved) return highlights.filter((other) => other !== known);
  return known
    ? highlights.with(index, { ...known, ...change })
    : [...highlights, { ...highlight, ...change }];
}

const action = defineAction("highlight", async ({ highlight, change, isRemoved }: Step) => {
  const { article_id, quote, prefix, suffix, note, color } = highlight;
  let stored = highlight;
  if (highlight.id < 0) {
    const request = { params: { path: { article_id } }, body: { quote, prefix, suffix, note, color } };
    stored = await dataOf(api.POST("/api/articles/{article_id}/highlights", request));
  }
  const params = { path: { highlight_id: stored.id } };
  if (isRemoved) await api.DELETE("/api/highlights/{highlight_id}", { params });
  else if (change) await api.PATCH("/api/highlights/{highlight_id}", { params, body: change });
  reviseDetail(article_id, ({ highlights }) => ({
    highlights: apply(highlights, { highlight: stored, change, isRemoved }),
  }));
});

/** What the server has, with what is still waiting laid over it. A refused change just drops out. */
export function highlightsOf(articleId: number): Highlight[] {
  const waiting = queueLength.value > 0 ? action.pending() : [];
  return waiting
    .filter(({ highlight }) => highlight.article_id === articleId)
    .reduce(apply, loadedDetail(articleId)?.highlights ?? []);
}

export function draftHighlight(article_id: number, passage: Passage, color = COLOURS.yellow): Highlight {
  const now = new Date().toISOString();
  return {
    id: -Date.now(),
    article_id,
    ...passage,
    note: "",
    color,
    ranges: [],
    created_at: now,
    updated_at: now,
  };
}

export const addHighlight = (highlight: Highlight) => void action.enqueue({ highlight });
export const changeHighlight = (highlight: Highlight, change: Change) =>
  void action.enqueue({ highlight, change });

export function removeHighlight(highlight: Highlight): void {
  action.enqueue({ highlight, isRemoved: true });
  showToast(highlight.quote ? t().highlights.removed : t().highlights.noteRemoved, {
    undo: () => addHighlight({ ...highlight, id: -Date.now() }),
  });
}
