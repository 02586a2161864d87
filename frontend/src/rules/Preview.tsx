import { useEffect, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { ApiError } from "../api/errors";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { formatNumber, formatRelative } from "../i18n/format";
import { Skeleton } from "../ui/Placeholder";
import type { RuleDraft, RulePreview } from "./types";

const TYPING_PAUSE_MS = 300;

type Asked = Pick<RuleDraft, "scope" | "match" | "conditions">;

interface Outcome {
  value?: RulePreview;
  error?: unknown;
  /** What it answers. */
  key?: string;
}

/** Asks after each pause in the typing. The last matches stay meanwhile, but not the last error. */
export function usePreview(body: Asked | undefined): Outcome | undefined {
  const [outcome, setOutcome] = useState<Outcome>({});
  const key = JSON.stringify(body);
  useEffect(() => {
    if (!body) return;
    let isWanted = true;
    const ask = () =>
      dataOf(api.POST("/api/rules/preview", { body })).then(
        (value) => isWanted && setOutcome({ value, key }),
        (error: unknown) => isWanted && setOutcome({ error, key }),
      );
    const timer = setTimeout(ask, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return body && (outcome.key === key ? outcome : { value: outcome.value });
}

export function Preview({ outcome }: { outcome: Outcome | undefined }) {
  const words = t().rules;
  const { value, error } = outcome ?? {};
  const isShownByAField = error instanceof ApiError && Object.keys(error.fields).length > 0;
  const status = () => {
    if (!outcome || isShownByAField) return words.previewHint;
    if (!value) return error ? describeError(error) : "";
    if (value.examined === 0) return words.previewEmpty;
    return words.matched(formatNumber(value.matched), formatNumber(value.examined));
  };
  return (
    <section class="rule-preview" aria-label={words.preview}>
      <h3 class="eyebrow">{words.preview}</h3>
      <p class="hint" aria-live="polite">
        {status()}
      </p>
      {outcome && !value && !error && <Skeleton />}
      {value && value.matched > 0 && (
        <ul>
          {value.articles.map(({ id, title, feed_name, date }) => (
            <li key={id}>
              <span dir="auto">{title}</span>
              <small class="truncate">{[feed_name, formatRelative(date)].filter(Boolean).join(" · ")}</small>
            </li>
          ))}
        </ul>
      )}
      {value && value.matched > value.articles.length && (
        <p class="hint">{words.andMore(value.matched - value.articles.length)}</p>
      )}
    </section>
  );
}
