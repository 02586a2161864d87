import { useId, useState } from "preact/hooks";
import { t } from "../i18n";
import { collator } from "../i18n/format";
import { folders, sortedFolders } from "../library/feeds";
import { Field, type Values } from "../ui/Form";
import { createFolder } from "./subscriptions";

const NEW = "new";

export function FolderSelect({ initial }: { initial?: number }) {
  const id = useId();
  const [value, setValue] = useState(String(initial ?? ""));
  return (
    <>
      <div class="field">
        <label for={id}>{t().folders.folder}</label>
        <select
          id={id}
          class="input"
          name="folder"
          value={value}
          onChange={(event) => setValue(event.currentTarget.value)}
        >
          <option value="">{t().folders.none}</option>
          {sortedFolders.value.map((folder) => (
            <option key={folder.id} value={folder.id}>
              {folder.name}
            </option>
          ))}
          <option value={NEW}>{t().folders.create}…</option>
        </select>
      </div>
      {value === NEW && <Field name="new_folder" label={t().folders.name} maxLength={200} required />}
    </>
  );
}

/** The chosen folder's id. A new one is created, once, however often its form is submitted. */
export async function folderFrom(values: Values): Promise<number | null> {
  if (values("folder") !== NEW) return Number(values("folder")) || null;
  const name = values("new_folder").trim();
  const known = folders.value.find((folder) => collator.value.compare(folder.name, name) === 0);
  return (known ?? (await createFolder(name))).id;
}
