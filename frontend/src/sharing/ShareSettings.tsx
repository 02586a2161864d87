import { Globe } from "lucide-preact";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { LabelDot } from "../labels/LabelChips";
import { labels } from "../library/labels";
import { Button } from "../ui/Button";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { showShareDialog } from "./dialogs";
import { withheldCount } from "./share";

export function ShareSettings() {
  const words = t().sharing;
  const { value, error, reload } = useLoaded(() => dataOf(api.GET("/api/shares")), labels.value);
  if (!value) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;
  if (value.length === 0) return <Placeholder icon={Globe} title={words.none} text={words.noneText} />;
  return (
    <Section title={words.list} intro={words.listIntro}>
      <ul class="entries" aria-label={words.list}>
        {value.map((share) => (
          <li key={share.label_id}>
            <LabelDot name={share.label} />
            <div>
              <strong class="truncate">{share.label}</strong>
              <span class="hint">
                {words.status[share.status === "paused" ? "paused" : "published"]} ·{" "}
                {words.counts(share.shown, withheldCount(share))}
              </span>
            </div>
            <Button
              aria-label={`${words.manage} ${share.label}`}
              aria-haspopup="dialog"
              onClick={() => showShareDialog(share.label_id, share.label)}
            >
              {words.manage}
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
