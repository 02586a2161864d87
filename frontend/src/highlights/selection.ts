import type { Highlight, Passage } from "../api/types";
import { openArticleId } from "../list/route";
import { passageOf } from "./anchoring";
import { addHighlight, changeHighlight, draftHighlight, highlightsOf, isSame } from "./store";

export interface Selected {
  passage: Passage;
  box: DOMRect;
}

/** What is selected in the open article's text. */
export function selectedText(): Selected | undefined {
  const root = document.querySelector(".article .prose");
  const selection = getSelection();
  if (!root || !selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const passage = passageOf(root, range);
  return passage && { passage, box: range.getBoundingClientRect() };
}

export function highlightSelected(selected = selectedText(), color?: string): Highlight | undefined {
  const articleId = openArticleId.value;
  if (!selected || !articleId) return undefined;
  getSelection()?.removeAllRanges();
  const draft = draftHighlight(articleId, selected.passage, color);
  const known = highlightsOf(articleId).find((other) => isSame(other, draft));
  if (!known) addHighlight(draft);
  else if (color) changeHighlight(known, { color });
  return known ?? draft;
}
