import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { Submission } from "../api/types";
import { t } from "../i18n";
import { deleteSubmissionAction } from "../library/actions";
import { unlessUndone } from "../ui/delayed";
import { showFailure, showToast } from "../ui/toasts";

/** Goes up whenever the screen should ask the server again. */
export const edition = signal(0);
export const deletedIds = signal<number[]>([]);

export function reload(): void {
  edition.value++;
}

export function deleteSubmission({ id }: Submission): void {
  deletedIds.value = [...deletedIds.value, id];
  const undo = () => {
    deletedIds.value = deletedIds.value.filter((other) => other !== id);
  };
  unlessUndone(t().forms.deleted, {
    undo,
    commit: () => deleteSubmissionAction.enqueue({ id }, undo).answer.then(reload),
  });
}

export async function retrySubmission({ id }: Submission): Promise<void> {
  await api
    .POST("/api/admin/submissions/{submission_id}/retry", { params: { path: { submission_id: id } } })
    .then(() => showToast(t().forms.retrying), showFailure);
  reload();
}
