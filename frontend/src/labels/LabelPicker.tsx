import { Plus, Tag } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import { fold } from "../lib/text";
import { articleOf } from "../library/articles";
import { isSameName, labelNamed, labels } from "../library/labels";
import { Dialog } from "../ui/Dialog";
import { setLabelled } from "./changes";
import { LabelDot } from "./LabelChips";

export function LabelPicker({ articleId }: { articleId: number }) {
  const words = t().labels;
  const [typed, setTyped] = useState("");
  const name = typed.trim().replace(/\s+/g, " ");
  const own = articleOf(articleId)?.labels ?? [];
  // A label that was typed a moment ago, or offline, is on the article before it is in the library.
  const all = [...labels.value.map((label) => label.name), ...own.filter((other) => !labelNamed(other))];
  const existing = all.find((other) => isSameName(other, name));

  function add(event: Event): void {
    event.preventDefault();
    if (name) setLabelled(articleId, existing ?? name, true);
    setTyped("");
  }

  return (
    <Dialog title={words.title}>
      <form class="label-picker" onSubmit={add}>
        <label class="search-box">
          <Tag />
          <input
            aria-label={words.find}
            placeholder={words.find}
            value={typed}
            maxLength={100}
            enterKeyHint="done"
            autofocus
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <div class="label-choices">
          {all
            .filter((other) => fold(other).includes(fold(name)))
            .map((other) => (
              <label key={other} class="check">
                <input
                  type="checkbox"
                  checked={own.some((mine) => isSameName(mine, other))}
                  onChange={(event) => setLabelled(articleId, other, event.currentTarget.checked)}
                />
                <LabelDot name={other} />
                <bdi class="truncate">{other}</bdi>
              </label>
            ))}
          {name && !existing && (
            <button type="submit" class="check">
              <Plus />
              <span class="truncate">{words.createNamed(name)}</span>
            </button>
          )}
          {!name && all.length === 0 && <p class="hint">{words.none}</p>}
        </div>
      </form>
    </Dialog>
  );
}
