import type { Highlight } from "../api/types";
import { locate, type Span, squeezedText, textNodesOf } from "./anchoring";

const HOLDS_NO_TEXT = "table, thead, tbody, tfoot, tr, ul, ol, dl, figure, blockquote, div";

/** Draws highlights on a text, in place of any it had. Returns those found, in the text's order. */
export function paint(root: Element, highlights: Highlight[]): Highlight[] {
  for (const mark of root.querySelectorAll("mark.highlight")) mark.replaceWith(...mark.childNodes);
  if (highlights.length === 0) return [];
  root.normalize();
  const nodes = textNodesOf(root);
  const text = squeezedText(nodes);
  let start = 0;
  const pieces = nodes.map((node) => {
    const span = { start, end: start + squeezedText([node]).length };
    start = span.end;
    return { ...span, nodes: [node] };
  });

  const found = highlights.flatMap((highlight) => {
    const span = locate(text, highlight);
    return span ? [{ highlight, span }] : [];
  });
  // The longest first, so that one inside another lies on top.
  const length = ({ span }: { span: Span }) => span.end - span.start;
  for (const { highlight, span } of found.toSorted((a, b) => length(b) - length(a))) {
    const touched = pieces.filter(({ start, end }) => end > span.start && start < span.end);
    const inside = touched.flatMap((piece) => cut(piece, span));
    dress(inside.filter(canBeMarked).map(wrap), highlight);
  }
  return found.sort((a, b) => a.span.start - b.span.start).map(({ highlight }) => highlight);
}

/** Splits what was one text node at the span's ends, and returns the parts between them. */
function cut(piece: Span & { nodes: Text[] }, span: Span): Text[] {
  const text = piece.nodes.map((node) => node.data).join("");
  const places = [...text.matchAll(/\S/g)].map((match) => match.index);
  const from = places[span.start - piece.start] ?? 0;
  const to = (places[span.end - piece.start - 1] ?? text.length - 1) + 1;
  const inside: Text[] = [];
  let offset = 0;
  for (let index = 0, node = piece.nodes[0]; node; node = piece.nodes[++index]) {
    const at = [from - offset, to - offset].find((at) => at > 0 && at < (node?.length ?? 0));
    if (at) piece.nodes.splice(index + 1, 0, node.splitText(at));
    if (offset >= from && offset < to) inside.push(node);
    offset += node.length;
  }
  return inside;
}

const canBeMarked = (node: Text) => node.data.trim() !== "" || !node.parentElement?.matches(HOLDS_NO_TEXT);

function wrap(node: Text): HTMLElement {
  const mark = Object.assign(document.createElement("mark"), { className: "highlight" });
  node.replaceWith(mark);
  mark.append(node);
  return mark;
}

function dress(marks: HTMLElement[], { id, color, note }: Highlight): void {
  for (const mark of marks) {
    mark.dataset.highlight = String(id);
    mark.style.setProperty("--colour", color);
    if (note) mark.title = note;
  }
  marks.at(-1)?.toggleAttribute("data-noted", note !== "");
}
