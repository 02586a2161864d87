import type { Passage } from "../api/types";

/** Finding a passage in a text, and describing one. White space and markup never count. */

const CONTEXT = 48;
const OUR_OWN = ".prose-embed, .prose-missing";
const BLOCK = "p, li, pre, td, th, dt, dd, h1, h2, h3, h4, h5, h6, figcaption, blockquote, div";

/** Offsets into the text without its white space. */
export interface Span {
  start: number;
  end: number;
}

const squeeze = (text: string) => text.replace(/\s+/g, "");

export function textNodesOf(root: Element): Text[] {
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest(OUR_OWN)) nodes.push(walker.currentNode as Text);
  }
  return nodes;
}

export const squeezedText = (nodes: Text[]) => squeeze(nodes.map((node) => node.data).join(""));

/** Of the places where the quote stands, the one whose surroundings agree best. */
export function locate(text: string, passage: Passage): Span | undefined {
  const quote = squeeze(passage.quote);
  const prefix = squeeze(passage.prefix);
  const suffix = squeeze(passage.suffix);
  if (!quote) return undefined;
  let best: (Span & { score: number }) | undefined;
  for (let start = text.indexOf(quote); start >= 0; start = text.indexOf(quote, start + 1)) {
    const end = start + quote.length;
    let before = 0;
    while (before < prefix.length && text[start - 1 - before] === prefix.at(-1 - before)) before++;
    let after = 0;
    while (after < suffix.length && text[end + after] === suffix[after]) after++;
    if (!best || before + after > best.score) best = { start, end, score: before + after };
  }
  return best;
}

/** The part of `range` that lies in `root`, with the text around it. */
export function passageOf(root: Element, range: Range): Passage | undefined {
  const parts = { prefix: "", quote: "", suffix: "" };
  let block: Element | null | undefined;
  for (const node of textNodesOf(root)) {
    const offsetOf = (container: Node, offset: number, isPassed: boolean) =>
      container === node ? offset : isPassed ? node.length : 0;
    const from = offsetOf(range.startContainer, range.startOffset, range.comparePoint(node, 0) < 0);
    const to = offsetOf(range.endContainer, range.endOffset, range.comparePoint(node, node.length) <= 0);
    const inside = node.data.slice(from, to);
    const own = node.parentElement?.closest(BLOCK);
    const gap = own !== block || node.previousSibling?.nodeName === "BR" ? "\n" : "";
    block = own;
    if (from > 0) parts.prefix += gap + node.data.slice(0, from);
    if (inside) parts.quote += gap + (own?.matches("pre") ? inside : inside.replace(/\s+/g, " "));
    if (to < node.length) parts.suffix += gap + node.data.slice(to);
  }
  const quote = parts.quote.replace(/\n\s*\n/g, "\n").trim();
  if (!quote) return undefined;
  // Cut between characters: half of an emoji is not text.
  const letters = (text: string) => [...text.replace(/\s+/g, " ")];
  return {
    quote,
    prefix: letters(parts.prefix).slice(-CONTEXT).join(""),
    suffix: letters(parts.suffix).slice(0, CONTEXT).join(""),
  };
}
