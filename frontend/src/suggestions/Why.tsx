import "./suggestions.css";
import { Sparkles } from "lucide-preact";
import type { Reason } from "../api/types";
import { t } from "../i18n";

export function Why({ reason: { kind, favorite, shared } }: { reason: Reason }) {
  const like = t().suggestions.reasons[kind](`\u2068${favorite.title || t().list.untitled}\u2069`);
  return (
    <p class="why" title={like}>
      <Sparkles />
      <span>
        {shared.length > 0 && <b>{shared.join(", ")} · </b>}
        {like}
      </span>
    </p>
  );
}
