import { ArrowDown, ArrowUp, BookDown, Globe, Merge, Pencil, Trash } from "lucide-preact";
import type { Label } from "../api/types";
import { t } from "../i18n";
import { download } from "../lib/addresses";
import { labels } from "../library/labels";
import { showShareDialog } from "../sharing/dialogs";
import { type MenuGroups, showMenu } from "../ui/Menu";
import { showOverlay, showOverlayFrom } from "../ui/overlay";
import { moveLabel, removeLabel } from "./changes";
import { LabelPicker } from "./LabelPicker";

/** Without a label, it creates one. */
export const showLabelEditor = (label?: Label) =>
  showOverlayFrom(import("./LabelEditor"), ({ LabelEditor }) => <LabelEditor label={label} />);

// Not loaded on demand: people type into it at once, and those keys must not reach the page.
export const showLabelPicker = (articleId: number) => showOverlay(<LabelPicker articleId={articleId} />);

export function labelMenu(label: Label, anchor: Element): MenuGroups {
  const words = t().labels;
  const index = labels.value.findIndex(({ id }) => id === label.id);
  const others = labels.value.toSpliced(index, 1);
  const chooseSurvivor = () =>
    showMenu(anchor, words.merge, [
      others.map((into) => ({
        label: into.share_status === "published" ? t().sharing.publicLabel(into.name) : into.name,
        icon: Merge,
        run: () => removeLabel(label, into),
      })),
    ]);
  return [
    [
      { label: `${words.edit}…`, icon: Pencil, run: () => showLabelEditor(label) },
      { label: `${t().sharing.share}…`, icon: Globe, run: () => showShareDialog(label.id, label.name) },
      others.length > 0 && { label: `${words.merge}…`, icon: Merge, run: chooseSurvivor },
      label.count > 0 && {
        label: t().saving.epub,
        icon: BookDown,
        run: () => download(`/api/exports/epub?label_id=${label.id}`),
      },
    ],
    [
      index > 0 && { label: words.up, icon: ArrowUp, run: () => moveLabel(label, index - 1) },
      index < others.length && { label: words.down, icon: ArrowDown, run: () => moveLabel(label, index + 1) },
    ],
    [{ label: words.delete, icon: Trash, isDanger: true, run: () => removeLabel(label) }],
  ];
}
