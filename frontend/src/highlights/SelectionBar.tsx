import { NotebookPen } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { coalesced } from "../lib/timing";
import { IconButton } from "../ui/Button";
import { Swatches } from "../ui/Swatches";
import { showHighlightEditor } from "./HighlightEditor";
import { highlightSelected, type Selected, selectedText } from "./selection";
import { COLOURS } from "./store";

// Also long enough for a tap on the bar to land, though it clears the selection first.
const SETTLE_MS = 180;

export function SelectionBar() {
  const [selected, setSelected] = useState<Selected>();
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    let isDragging = false;
    const look = coalesced(() => isDragging || setSelected(selectedText()), SETTLE_MS);
    for (const type of ["mousedown", "mouseup", "dragend", "contextmenu"]) {
      const follow = () => {
        isDragging = type === "mousedown";
        look();
      };
      document.addEventListener(type, follow, options);
    }
    document.addEventListener("selectionchange", look, options);
    document.addEventListener("scroll", look, options);
    return () => listening.abort();
  }, []);
  if (!selected) return null;

  function make(color?: string) {
    setSelected(undefined);
    return highlightSelected(selected, color);
  }
  const { left, width, top } = selected.box;
  return (
    <div
      class="selection-bar"
      role="toolbar"
      aria-label={t().highlights.highlight}
      style={{ "--x": `${left + width / 2}px`, "--y": `${top}px` }}
      onMouseDown={(event) => event.preventDefault()}
    >
      <Swatches palette={COLOURS} onChoose={make} />
      <IconButton
        icon={NotebookPen}
        label={t().highlights.withNote}
        onClick={() => showHighlightEditor(make())}
      />
    </div>
  );
}
