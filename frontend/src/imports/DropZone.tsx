import "./imports.css";
import { FileUp } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Job } from "../api/types";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { navigate } from "../lib/router";
import { Problem } from "../ui/Form";
import { IN_BACKGROUND, receiveJob } from "./jobs";

// The server's limit. It may hang up on a larger upload before the browser reads why.
const LARGEST_MIB = 10;

async function startImport(file: File): Promise<void> {
  const form = new FormData();
  form.append("file", file);
  const job = (await dataOf(
    api.POST("/api/opml/import", { headers: IN_BACKGROUND, body: form as never }),
  )) as Job;
  receiveJob(job);
  navigate(`/imports/${job.id}`);
}

export function DropZone() {
  const words = t().transfer;
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const [isOver, setOver] = useState(false);

  function take(file: File | undefined): void {
    if (!file || state.isBusy) return;
    const isTooLarge = file.size > LARGEST_MIB * 2 ** 20;
    setState(isTooLarge ? { problem: words.tooLarge(LARGEST_MIB) } : { isBusy: true });
    if (!isTooLarge) startImport(file).catch((error) => setState({ problem: describeError(error) }));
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
        <span class="placeholder-icon">{state.isBusy ? <span class="spinner" /> : <FileUp />}</span>
        <strong>{state.isBusy ? words.reading : words.drop}</strong>
        <span class="hint">{words.dropHint}</span>
      </label>
      {state.problem && <Problem>{state.problem}</Problem>}
    </div>
  );
}
