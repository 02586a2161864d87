import type { Folder } from "../api/types";
import { t } from "../i18n";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { createFolder, renameFolder } from "./subscriptions";

export interface FolderDialogProps {
  /** The one to rename; without it, one is created. */
  folder?: Folder;
  onCreated?(folder: Folder): unknown;
}

export function FolderDialog({ folder, onCreated }: FolderDialogProps) {
  const words = t().folders;
  async function save(values: Values): Promise<void> {
    const created = folder ? await renameFolder(folder, values("name")) : await createFolder(values("name"));
    closeOverlay();
    if (created) onCreated?.(created);
  }
  return (
    <Dialog title={folder ? words.rename : words.create}>
      <Form onSubmit={save}>
        <Field
          name="name"
          label={words.name}
          defaultValue={folder?.name}
          maxLength={200}
          required
          autofocus
        />
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}
