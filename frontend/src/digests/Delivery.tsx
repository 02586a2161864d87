import { Mail, MailWarning } from "lucide-preact";
import { api } from "../api/client";
import type { DigestStatus } from "../api/types";
import { t } from "../i18n";
import { formatMoment } from "../i18n/format";
import { Form, FormProblem, SubmitButton } from "../ui/Form";
import { Section } from "../ui/Page";

export function Delivery({ status, onSent }: { status: DigestStatus; onSent(): void }) {
  const words = t().digests;
  const { confirmation, next_at, last_delivery } = status;
  const isConfirmed = confirmation === "given";
  const send = () => api.POST(isConfirmed ? "/api/digest/sample" : "/api/digest/confirmation").then(onSent);
  const plan = next_at ? words.next(formatMoment(next_at)) : words.off;
  return (
    <Section title={words.delivery}>
      <p role="status">{isConfirmed ? plan : words.confirmation[confirmation](status.email ?? "")}</p>
      <div aria-live="polite" hidden={!last_delivery}>
        {last_delivery && <LastLetter {...last_delivery} />}
      </div>
      <Form onSubmit={send}>
        <FormProblem />
        <p>
          <SubmitButton kind="plain">{isConfirmed ? words.sample : words.ask[confirmation]}</SubmitButton>
        </p>
      </Form>
      {!status.has_base_url && <p class="hint">{words.noBaseUrl}</p>}
    </Section>
  );
}

function LastLetter({ kind, status, error, created_at }: NonNullable<DigestStatus["last_delivery"]>) {
  const words = t().digests;
  return (
    <ul class="entries">
      <li>
        {error ? <MailWarning /> : <Mail />}
        <div>
          <strong>
            {words.kinds[kind]} · {words.statuses[status === "waiting" && error ? "retrying" : status]}
          </strong>
          <span class="hint">{formatMoment(created_at)}</span>
          {error && <span class="field-problem">{error}</span>}
        </div>
      </li>
    </ul>
  );
}
