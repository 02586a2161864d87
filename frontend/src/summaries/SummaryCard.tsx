import "./summaries.css";
import { RefreshCw, Sparkles, Trash } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { components } from "../api/schema";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Form";
import {
  askForSummary,
  callOffSummary,
  loadSummary,
  removeSummary,
  summaryStateOf,
  timesAsked,
} from "./store";

const POLL_MS = 1000;

/** `content` is the article's text: when that changes, the summary may be out of date. */
export function SummaryCard({ id, content }: { id: number; content: string }) {
  const words = t().summaries;
  const { status, error, error_code = null, summary } = summaryStateOf(id) ?? {};
  const isPending = status === "waiting" || status === "writing";
  const card = useRef<HTMLElement>(null);
  const askedBefore = useRef(timesAsked.peek());

  useEffect(() => void loadSummary(id), [id, content]);
  useEffect(() => {
    if (!isPending) return;
    let isLoading = false;
    const timer = setInterval(async () => {
      if (isLoading || document.hidden) return;
      isLoading = true;
      await loadSummary(id);
      isLoading = false;
    }, POLL_MS);
    return () => clearInterval(timer);
  }, [id, isPending]);
  useEffect(() => {
    if (timesAsked.value !== askedBefore.current) card.current?.focus();
  }, [timesAsked.value]);

  if (!summary && !isPending && !error) return null;
  // The button that was pressed goes, perhaps with the whole card.
  const leave = (action: (id: number) => unknown) => () => {
    card.current?.closest<HTMLElement>(".reader-scroll")?.focus({ preventScroll: true });
    action(id);
  };
  return (
    <section class="summary" ref={card} tabIndex={-1} aria-label={words.title}>
      <header>
        <Sparkles />
        <h2 class="eyebrow">{words.title}</h2>
        {isPending || error ? (
          <Button kind="quiet" onClick={leave(callOffSummary)}>
            {error ? words.dismiss : words.cancel}
          </Button>
        ) : (
          <IconButton icon={Trash} label={words.remove} onClick={leave(removeSummary)} />
        )}
        {!isPending && <IconButton icon={RefreshCw} label={words.again} onClick={() => askForSummary(id)} />}
      </header>
      {error && (
        <Problem>
          <strong>{words.failed}</strong> {describeFailure(error_code, error)}
        </Problem>
      )}
      <div aria-live="polite">
        {isPending ? (
          <p class="summary-wait">
            <span class="spinner" />
            {words[status]}
          </p>
        ) : summary?.is_current ? (
          <Text summary={summary} />
        ) : (
          summary && (
            <>
              <p>{words.outdated}</p>
              <details class="disclosure">
                <summary>{words.showOutdated}</summary>
                <Text summary={summary} />
              </details>
            </>
          )
        )}
      </div>
    </section>
  );
}

function Text({ summary }: { summary: components["schemas"]["GeneratedSummary"] }) {
  const words = t().summaries;
  const notes = [
    words.generated(summary.model),
    summary.is_partial && words.partial,
    summary.is_cut_off && words.cutOff,
  ];
  return (
    <>
      <p class="summary-text" dir="auto">
        {summary.text}
      </p>
      <p class="summary-source">{notes.filter(Boolean).join(" ")}</p>
    </>
  );
}
