import { Download, Inbox, SearchX } from "lucide-preact";
import { useId, useRef } from "preact/hooks";
import type { SubmissionPage, WebsiteForm } from "../api/types";
import { t } from "../i18n";
import { navigate } from "../lib/router";
import { Button } from "../ui/Button";
import { Section } from "../ui/Page";
import { Placeholder } from "../ui/Placeholder";
import { deletedIds, deleteSubmission } from "./changes";
import { type Filter, hrefOf, STATES, withFilter } from "./filter";
import { SubmissionCard } from "./SubmissionCard";

interface Props {
  forms: WebsiteForm[];
  page: SubmissionPage;
  filter: Filter;
}

export function Submissions({ forms, page, filter }: Props) {
  const words = t().forms;
  const { form, status } = filter;
  const olderId = page.next_before_id;
  const list = useRef<HTMLDivElement>(null);
  const shown = page.submissions.filter(({ id }) => !deletedIds.value.includes(id));
  // For when the button that was pressed is about to go.
  const keepFocus = () => list.current?.focus({ preventScroll: true });

  function turnTo(before_id?: number): void {
    navigate(hrefOf({ form, status, before_id }));
    keepFocus();
    list.current?.closest("section")?.scrollIntoView();
  }

  return (
    <Section title={words.submissions}>
      <div class="submission-tools">
        <Select
          label={words.form}
          options={[["", words.allForms], ...forms.map(({ name }): Option => [name, name])]}
          value={form}
          onChange={(form) => navigate(hrefOf({ form, status }))}
        />
        <Select
          label={words.delivery}
          options={[["", words.anyState], ...STATES.map((state): Option => [state, words.states[state]])]}
          value={status}
          onChange={(status) => navigate(hrefOf({ form, status: status as Filter["status"] }))}
        />
        <a
          class="button"
          href={withFilter("/api/admin/submissions/export", { form })}
          aria-label={words.export}
          download
        >
          <Download />
          CSV
        </a>
      </div>
      <div class="submissions" ref={list} tabIndex={-1}>
        {shown.map((submission) => (
          <SubmissionCard
            key={submission.id}
            submission={submission}
            canRetry={forms.some(({ name, setup }) => setup && name === submission.form)}
            onDelete={() => {
              keepFocus();
              deleteSubmission(submission);
            }}
          />
        ))}
        {shown.length === 0 &&
          (Object.values(filter).some(Boolean) ? (
            <Placeholder icon={SearchX} title={words.noMatch}>
              <a class="button" href={hrefOf({})}>
                {words.showAll}
              </a>
            </Placeholder>
          ) : (
            <Placeholder icon={Inbox} title={words.noSubmissions} text={words.noSubmissionsText} />
          ))}
      </div>
      {(filter.before_id || olderId) && (
        <div class="form-actions">
          <span>{filter.before_id && <Button onClick={() => turnTo()}>{words.newest}</Button>}</span>
          {olderId && <Button onClick={() => turnTo(olderId)}>{words.older}</Button>}
        </div>
      )}
    </Section>
  );
}

type Option = [value: string, label: string];

interface SelectProps {
  label: string;
  options: Option[];
  value?: string;
  onChange(value: string): void;
}

function Select({ label, options, value = "", onChange }: SelectProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} class="input" value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
