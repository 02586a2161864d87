import "./labels.css";
import { CirclePause, Globe } from "lucide-preact";
import { t } from "../i18n";
import { labelNamed } from "../library/labels";

/** A shared label has a sign in place of its dot, so that nobody publishes an article unawares. */
export function LabelDot({ name }: { name: string }) {
  const { color, share_status: status } = labelNamed(name) ?? {};
  if (!status || status === "private") return <span class="label-dot" style={{ "--colour": color }} />;
  const Sign = status === "published" ? Globe : CirclePause;
  const meaning = t().sharing.status[status];
  return (
    <span class="label-sign" style={{ "--colour": color }} role="img" aria-label={meaning} title={meaning}>
      <Sign />
    </span>
  );
}

export function LabelChips({ names }: { names: string[] }) {
  return (
    <>
      {names.map((name) => (
        <span key={name} class="label-chip">
          <LabelDot name={name} />
          <bdi class="truncate">{name}</bdi>
        </span>
      ))}
    </>
  );
}
