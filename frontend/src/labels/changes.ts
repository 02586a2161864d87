import { api } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { Label } from "../api/types";
import { t } from "../i18n";
import { labelAction, relabelled } from "../library/actions";
import { articleOf, changeArticle } from "../library/articles";
import { labels, leavingLabelIds, loadLabels } from "../library/labels";
import { searchesIn, withLostSearches } from "../search/places";
import { defineAction } from "../sync/queue";
import { unlessUndone } from "../ui/delayed";

const orderAction = defineAction("order-labels", (body: { ids: number[] }) =>
  api.PUT("/api/labels/order", { body }),
);

const removeAction = defineAction("remove-label", async ({ id, intoId }: { id: number; intoId?: number }) => {
  const params = { path: { label_id: id } };
  if (intoId) await api.POST("/api/labels/{label_id}/merge", { params, body: { into_id: intoId } });
  else await api.DELETE("/api/labels/{label_id}", { params });
});

const reload = () => void loadLabels().catch(ignoreApiError);

export function setLabelled(id: number, name: string, isOn: boolean): void {
  const show = (isOn: boolean) =>
    changeArticle(id, { labels: relabelled(articleOf(id)?.labels ?? [], { id, name, isOn }) });
  show(isOn);
  labelAction.enqueue({ id, name, isOn }, () => show(!isOn));
}

export function moveLabel(label: Label, index: number): void {
  labels.value = labels.value.filter(({ id }) => id !== label.id).toSpliced(index, 0, label);
  orderAction.enqueue({ ids: labels.value.map(({ id }) => id) }, reload);
}

/** Deletes a label, or merges it `into` another. */
export function removeLabel(label: Label, into?: Label): void {
  const index = labels.value.findIndex(({ id }) => id === label.id);
  leavingLabelIds.add(label.id);
  labels.value = labels.value.toSpliced(index, 1);
  const undo = () => {
    leavingLabelIds.delete(label.id);
    labels.value = labels.value.toSpliced(index, 0, label);
  };
  const deleted = withLostSearches(t().labels.deleted(label.name), searchesIn("label_id", [label.id]));
  unlessUndone(into ? t().labels.merged(label.name, into.name) : deleted, {
    undo,
    async commit() {
      await removeAction.enqueue({ id: label.id, intoId: into?.id }, undo).answer;
      leavingLabelIds.delete(label.id);
    },
  });
}
