import { Sparkles } from "lucide-preact";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatRelative } from "../i18n/format";
import { Problem } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";

export function SummarySettings() {
  const words = t().summaries;
  const { value, error, reload } = useLoaded(() => dataOf(api.GET("/api/summaries/service")));
  if (!value) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;
  if (!value.is_enabled) return <Placeholder icon={Sparkles} title={words.off} text={words.offText} />;
  const describe = value.error ? words.broke : words.worked;
  return (
    <Section title={words.settings} intro={words.intro}>
      <ul class="entries">
        <li>
          <Sparkles />
          <div>
            <span>
              <strong>{value.model}</strong> {words.at(value.host ?? "")}
            </span>
            <span class="hint">
              {value.tried_at ? describe(formatRelative(value.tried_at)) : words.untried}
            </span>
          </div>
        </li>
      </ul>
      {value.error && <Problem>{describeFailure(value.error_code, value.error)}</Problem>}
    </Section>
  );
}
