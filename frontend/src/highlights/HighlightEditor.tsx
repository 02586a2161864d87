import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Highlight } from "../api/types";
import { t } from "../i18n";
import { isPhone } from "../lib/media";
import { beforeLeaving } from "../lib/timing";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { closeOverlay, showOverlay } from "../ui/overlay";
import { Swatches } from "../ui/Swatches";
import { addHighlight, COLOURS, changeHighlight, draftHighlight, removeHighlight } from "./store";

const LONGEST_NOTE = 20_000;

export function showHighlightEditor(highlight: Highlight | undefined): void {
  if (highlight) showOverlay(<HighlightEditor highlight={highlight} />);
}

/** A note on the whole article is a highlight with no quote. */
export const showNewNote = (articleId: number) =>
  showHighlightEditor(draftHighlight(articleId, { quote: "", prefix: "", suffix: "" }));

function HighlightEditor({ highlight }: { highlight: Highlight }) {
  const words = t().highlights;
  const [color, setColor] = useState(highlight.color);
  const state = useRef({ kept: highlight, typed: highlight.note }).current;
  const exists = () => state.kept.quote !== "" || state.kept.note !== "";

  // However the dialog is left, what was typed is kept.
  function keepNote(): void {
    const note = state.typed.trim();
    if (note === state.kept.note) return;
    if (!exists()) addHighlight({ ...state.kept, note });
    else if (note || highlight.quote) changeHighlight(state.kept, { note });
    else removeHighlight(state.kept);
    state.kept = { ...state.kept, note };
  }
  useLayoutEffect(() => {
    const stopListening = beforeLeaving(keepNote);
    return () => {
      stopListening();
      keepNote();
    };
  }, []);

  function recolour(color: string): void {
    setColor(color);
    changeHighlight(state.kept, { color });
    state.kept = { ...state.kept, color };
  }

  function remove(): void {
    state.typed = state.kept.note;
    closeOverlay();
    removeHighlight(state.kept);
  }

  return (
    <Dialog title={highlight.quote ? words.one : words.note}>
      <div class="form">
        {highlight.quote && (
          <>
            <p class="quote quote-short" dir="auto" style={{ "--colour": color }}>
              {highlight.quote}
            </p>
            <Swatches palette={COLOURS} value={color} onChoose={recolour} />
          </>
        )}
        <textarea
          class="input note-input"
          aria-label={words.note}
          placeholder={words.notePlaceholder}
          dir="auto"
          maxLength={LONGEST_NOTE}
          defaultValue={highlight.note}
          autofocus={!isPhone.value || !highlight.quote}
          onInput={(event) => {
            state.typed = event.currentTarget.value;
          }}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && closeOverlay()}
        />
        <div class="form-actions">
          <Button kind="primary" onClick={closeOverlay}>
            {words.done}
          </Button>
          {exists() && (
            <Button kind="danger" onClick={remove}>
              {words.remove}
            </Button>
          )}
        </div>
      </div>
    </Dialog>
  );
}
