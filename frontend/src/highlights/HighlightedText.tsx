import "./highlights.css";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Article, Highlight } from "../api/types";
import { t } from "../i18n";
import { place } from "../lib/router";
import { Prose } from "../reader/Prose";
import { showHighlightEditor } from "./HighlightEditor";
import { paint } from "./paint";
import { SelectionBar } from "./SelectionBar";
import { highlightsOf } from "./store";

/** An article's text with its highlights drawn on it, and listed beneath. */
export function HighlightedText({ article, html }: { article: Article; html: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const highlights = highlightsOf(article.id);
  const [foundIds, setFoundIds] = useState<number[]>([]);

  useLayoutEffect(() => {
    const text = frame.current?.querySelector(".prose");
    if (text) setFoundIds(paint(text, highlights).map(({ id }) => id));
  }, [html, JSON.stringify(highlights)]);

  useEffect(() => {
    const wanted = Number(place.peek().params.get("highlight"));
    frame.current?.querySelector(`[data-highlight="${wanted}"]`)?.scrollIntoView({ block: "center" });
  }, []);

  function edit({ target }: MouseEvent): void {
    const mark = (target as Element).closest<HTMLElement>("mark.highlight:not(a *)");
    if (!mark || !getSelection()?.isCollapsed) return;
    showHighlightEditor(highlights.find(({ id }) => String(id) === mark.dataset.highlight));
  }

  return (
    // biome-ignore lint/a11y: the list beneath the text does the same for the keyboard.
    <div ref={frame} onClick={edit}>
      <Prose html={html} language={article.language} />
      <SelectionBar />
      <HighlightList highlights={highlights} foundIds={foundIds} />
    </div>
  );
}

/** `foundIds` are those that the text shows, in its order; without it, there is no text to look in. */
export function HighlightList({ highlights, foundIds }: { highlights: Highlight[]; foundIds?: number[] }) {
  if (highlights.length === 0) return null;
  const words = t().highlights;
  const rank = ({ id, quote }: Highlight) =>
    (foundIds?.indexOf(id) ?? 0) + 1 || (quote ? highlights.length + 1 : 0);
  return (
    <section class="article-highlights" aria-label={words.andNotes}>
      <h2 class="eyebrow">{words.andNotes}</h2>
      {highlights
        .toSorted((a, b) => rank(a) - rank(b))
        .map((highlight, index) => (
          <button
            key={index}
            type="button"
            class="highlight-entry"
            data-highlight={highlight.id}
            onClick={() => showHighlightEditor(highlight)}
          >
            <Quoted highlight={highlight} />
            {highlight.quote && foundIds?.includes(highlight.id) === false && (
              <span class="hint">{words.lost}</span>
            )}
          </button>
        ))}
    </section>
  );
}

export function Quoted({ highlight: { quote, note, color } }: { highlight: Highlight }) {
  return (
    <>
      {quote && (
        <span class="quote" dir="auto" style={{ "--colour": color }}>
          {quote}
        </span>
      )}
      {note && (
        <span class="highlight-note" dir="auto">
          {note}
        </span>
      )}
    </>
  );
}
