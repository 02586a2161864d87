import "./imports.css";
import { FileUp } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Job } from "../api/types";
import { upload } from "../api/upload";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { formatPercent } from "../i18n/format";
import { Problem } from "../ui/Form";
import { followImport } from "./jobs";

// The server's limit. It may hang up on a larger upload before the browser reads why.
const LARGEST_GIB = 1;

export function DropZone() {
  const words = t().transfer;
  const [state, setState] = useState<{ sent?: number; problem?: string }>({});
  const isBusy = state.sent !== undefined;
  const [isOver, setOver] = useState(false);

  function take(file: File | undefined): void {
    if (!file || isBusy) return;
    const isTooLarge = file.size > LARGEST_GIB * 2 ** 30;
    setState(isTooLarge ? { problem: words.tooLarge(LARGEST_GIB) } : { sent: 0 });
    if (isTooLarge) return;
    upload<Job>("/api/imports", file, (sent) => setState({ sent })).then(followImport, (error) =>
      setState({ problem: describeError(error) }),
    );
  }

  // The whole window takes the drop: a near miss would make the browser open the file.
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop") =>
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          setOver(type === "dragover");
          if (type === "drop") take(event.dataTransfer.files[0]);
        },
        listening,
      );
    (["dragover", "dragleave", "drop"] as const).forEach(on);
    return () => listening.abort();
  });

  return (
    <div class="form">
      <label class="drop-zone" data-over={isOver}>
        <input
          type="file"
          class="visually-hidden"
          onChange={({ currentTarget }) => {
            take(currentTarget.files?.[0]);
            currentTarget.value = "";
          }}
        />
        <span class="placeholder-icon">{isBusy ? <span class="spinner" /> : <FileUp />}</span>
        <strong>
          {state.sent === undefined
            ? words.drop
            : state.sent < 1
              ? words.sending(formatPercent(state.sent))
              : words.reading}
        </strong>
        {isBusy ? (
          <progress aria-label={words.import} value={state.sent} />
        ) : (
          <span class="hint">{words.dropHint}</span>
        )}
      </label>
      {state.problem && <Problem>{state.problem}</Problem>}
    </div>
  );
}
