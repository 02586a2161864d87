import { useId } from "preact/hooks";
import { t } from "../i18n";
import { collator } from "../i18n/format";
import { feeds, sortedFolders } from "../library/feeds";
import type { Scope } from "./types";
import { scopeName } from "./wording";

export function ScopeSelect({ scope, onChange }: { scope: Scope; onChange(scope: Scope): void }) {
  const words = t().rules;
  const id = useId();
  const isGone = scopeName(scope) === undefined;
  const groups = {
    folder: sortedFolders.value,
    feed: feeds.value.toSorted((a, b) => collator.value.compare(a.name, b.name)),
  };
  function choose(value: string): void {
    const [kind, key] = value.split(":");
    onChange({ kind: kind as Scope["kind"], id: key ? Number(key) : null });
  }
  return (
    <div class="field">
      <label for={id}>{words.scope}</label>
      <select
        id={id}
        class="input"
        required
        value={isGone ? "" : `${scope.kind}:${scope.id ?? ""}`}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {isGone && (
          <option value="" disabled>
            {words.gone}
          </option>
        )}
        <option value="feeds:">{words.scopes.feeds}</option>
        <option value="saved:">{words.scopes.saved}</option>
        {(["folder", "feed"] as const).map(
          (kind) =>
            groups[kind].length > 0 && (
              <optgroup key={kind} label={words.scopes[kind]}>
                {groups[kind].map(({ id, name }) => (
                  <option key={id} value={`${kind}:${id}`}>
                    {name}
                  </option>
                ))}
              </optgroup>
            ),
        )}
      </select>
    </div>
  );
}
