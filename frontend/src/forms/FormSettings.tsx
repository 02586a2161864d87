import "./forms.css";
import { MailOpen } from "lucide-preact";
import { api, dataOf } from "../api/client";
import { Copyable } from "../apps/Copyable";
import { t } from "../i18n";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { useReloading } from "../ui/useReloading";
import { edition, reload } from "./changes";
import { FormCard } from "./FormCard";
import { currentFilter, type Filter, hrefOf } from "./filter";
import { Submissions } from "./Submissions";

const WHILE_WAITING_MS = 2_000;
const OTHERWISE_MS = 30_000;

async function load(query: Filter) {
  const [forms, page] = await Promise.all([
    dataOf(api.GET("/api/admin/forms")),
    dataOf(api.GET("/api/admin/submissions", { params: { query } })),
  ]);
  return { forms, page };
}

export function FormSettings() {
  const words = t().forms;
  const filter = currentFilter();
  const { value, error } = useLoaded(() => load(filter), `${edition.value} ${hrefOf(filter)}`);
  const isWaiting =
    value?.forms.some(({ counts }) => counts.waiting) ||
    value?.page.submissions.some(({ status }) => status === "waiting");
  useReloading({ value, error, reload }, isWaiting ? WHILE_WAITING_MS : OTHERWISE_MS);

  if (error) return <Failure error={error} retry={reload} />;
  if (!value) return <Skeleton blocks={2} />;
  if (value.forms.length === 0) return <FirstSteps />;
  return (
    <>
      <Section title={words.title} intro={words.intro}>
        {value.forms.map((form) => (
          <FormCard key={form.name} form={form} />
        ))}
      </Section>
      <Submissions {...value} filter={filter} />
    </>
  );
}

function FirstSteps() {
  const { none, noneText, steps } = t().forms;
  return (
    <div class="forms-start">
      <Placeholder icon={MailOpen} title={none} text={noneText} />
      <ul class="entries">
        <Copyable label={steps.init} text="leafpost forms init" />
        <Copyable label={steps.check} text="leafpost forms check --config leafpost.toml --send" />
        <Copyable label={steps.serve} text="leafpost serve --config leafpost.toml" />
      </ul>
    </div>
  );
}
