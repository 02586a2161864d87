import { RefreshCw, Trash } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Submission } from "../api/types";
import { t } from "../i18n";
import { formatMoment, formatRelative } from "../i18n/format";
import { MINUTE } from "../lib/timing";
import { Button } from "../ui/Button";
import { retrySubmission } from "./changes";

interface Props {
  submission: Submission;
  canRetry: boolean;
  onDelete(): void;
}

export function SubmissionCard({ submission, canRetry, onDelete }: Props) {
  const words = t().forms;
  const { form, fields, created_at: received, status, error } = submission;
  const [isRetrying, setRetrying] = useState(false);

  async function retry(): Promise<void> {
    setRetrying(true);
    await retrySubmission(submission);
    setRetrying(false);
  }

  return (
    <article class="submission" aria-label={`${form}, ${formatMoment(received)}`}>
      <header>
        <p class="facts">
          <bdi>{form}</bdi>
          <time dateTime={received} title={formatMoment(received)}>
            {formatRelative(received)}
          </time>
        </p>
        <span class="badge" data-state={status}>
          {words.states[status]}
        </span>
      </header>
      <dl translate={false}>
        {Object.entries(fields).map(([name, text]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd dir="auto">{text}</dd>
          </div>
        ))}
      </dl>
      {error && (
        <div class="submission-error" data-state={status}>
          <p lang="en">{error}</p>
          <p>{describeOutlook(submission)}</p>
        </div>
      )}
      <footer>
        {canRetry && (
          <Button
            kind={status === "sent" ? "quiet" : "plain"}
            icon={RefreshCw}
            isBusy={isRetrying}
            onClick={retry}
          >
            {words.retry[status]}
          </Button>
        )}
        <Button kind="quiet" icon={Trash} onClick={onDelete}>
          {words.delete}
        </Button>
      </footer>
    </article>
  );
}

function describeOutlook({ attempts, next_attempt_at: next }: Submission): string {
  const words = t().forms;
  if (!next) return words.refusedAdvice;
  const when = Date.parse(next) - Date.now() < MINUTE ? words.soon : formatRelative(next);
  return `${words.attempts(attempts)} ${words.nextAttempt(when)}`;
}
