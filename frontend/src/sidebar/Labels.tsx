import { Ellipsis, Plus } from "lucide-preact";
import { t } from "../i18n";
import { LabelDot } from "../labels/LabelChips";
import { labelMenu, showLabelEditor } from "../labels/menus";
import { labels } from "../library/labels";
import { IconButton } from "../ui/Button";
import { MenuButton } from "../ui/Menu";
import { openRowMenu } from "./drag";
import { ViewLink } from "./ViewLink";

export function Labels() {
  if (labels.value.length === 0) return null;
  return (
    <div class="sidebar-labels">
      <div class="sidebar-heading">
        <h2 class="eyebrow">{t().labels.title}</h2>
        <IconButton icon={Plus} label={t().labels.create} onClick={() => showLabelEditor()} />
      </div>
      <ul>
        {labels.value.map((label) => (
          <li key={label.id} class="source" title={label.description} onContextMenu={openRowMenu}>
            <ViewLink
              view={{ kind: "label", id: label.id }}
              name={label.name}
              icon={<LabelDot name={label.name} />}
            />
            <MenuButton
              class="source-menu"
              icon={Ellipsis}
              label={t().app.actionsFor(label.name)}
              items={(anchor) => labelMenu(label, anchor)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
