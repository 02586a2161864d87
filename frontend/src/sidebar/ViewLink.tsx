import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { formatCount } from "../i18n/format";
import { type View, viewCount, viewKey, viewPath } from "../library/views";
import { currentViewKey } from "../list/route";

interface Props {
  view: View;
  name: string;
  icon?: ComponentChildren;
}

export function ViewLink({ view, name, icon }: Props) {
  // Each row watches only its own figure, so a mark redraws two rows and not a thousand.
  const count = useComputed(() => viewCount(view)).value;
  const isCurrent = useComputed(() => currentViewKey.value === viewKey(view)).value;
  return (
    <a
      class="source-link"
      href={viewPath(view)}
      aria-current={isCurrent ? "page" : undefined}
      draggable={false}
    >
      {icon}
      <span class="source-name truncate" dir="auto">
        {name}
      </span>{" "}
      {count > 0 && <span class="source-count">{formatCount(count)}</span>}
    </a>
  );
}
