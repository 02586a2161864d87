import "./commands.css";
import { Search } from "lucide-preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { t } from "../i18n";
import { navigate } from "../lib/router";
import { fold } from "../lib/text";
import { viewName, viewPath } from "../library/views";
import { searchEverywhere } from "../search/navigation";
import { viewsInOrder } from "../sidebar/order";
import { Layer } from "../ui/Dialog";
import { VERBATIM } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { type Command, commandGroups } from "./commands";
import { Keys } from "./Keys";

const MOST_SHOWN = 40;

type Entry = Command & { kind?: string };

function allEntries(): Entry[] {
  const commands = commandGroups().flatMap((group) => group.commands);
  const kinds: Record<string, string> = {
    feed: t().feeds.feed,
    folder: t().folders.folder,
    label: t().labels.label,
    search: t().searches.one,
  };
  const sources = viewsInOrder({ withCollapsed: true }).filter(({ id }) => id !== undefined);
  return [
    ...commands.filter(({ run, isKeyOnly }) => run && !isKeyOnly),
    ...sources.map((view) => ({
      label: viewName(view) ?? "",
      kind: kinds[view.kind],
      run: () => navigate(viewPath(view)),
    })),
  ];
}

function matching(entries: Entry[], typed: string): Entry[] {
  const text = typed.trim();
  if (!text) return entries.slice(0, MOST_SHOWN);
  const words = fold(text).split(/\s+/);
  const rank = ({ label }: Entry) => Number(!fold(label).startsWith(fold(text)));
  const found = entries.filter(({ label }) => words.every((word) => fold(label).includes(word)));
  return [
    ...found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_SHOWN),
    { label: t().search.searchFor(text), run: () => searchEverywhere(text) },
  ];
}

export function Palette() {
  const entries = useMemo(allEntries, []);
  const [{ typed, active }, setState] = useState({ typed: "", active: 0 });
  const shown = matching(entries, typed);
  useLayoutEffect(
    () => document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" }),
    [active],
  );

  function choose(entry: Entry | undefined): void {
    closeOverlay();
    if (entry?.run) entry.run();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    if (step === 0) choose(shown[active]);
    else setState({ typed, active: (active + step + shown.length) % shown.length });
  }

  return (
    <Layer label={t().keys.palette} class="palette">
      <label class="palette-box">
        <Search />
        <input
          type="text"
          role="combobox"
          aria-label={t().keys.palette}
          aria-expanded="true"
          aria-controls="commands"
          aria-activedescendant={`command-${active}`}
          placeholder={t().keys.palettePlaceholder}
          onInput={(event) => setState({ typed: event.currentTarget.value, active: 0 })}
          onKeyDown={onKeyDown}
          {...VERBATIM}
        />
      </label>
      <div id="commands" class="palette-list" role="listbox" aria-label={t().keys.palette}>
        {shown.map((entry, index) => (
          // biome-ignore lint/a11y: the focus, and so the keys, stay with the box above.
          <div
            key={index}
            id={`command-${index}`}
            role="option"
            aria-selected={index === active}
            onPointerMove={() => setState({ typed, active: index })}
            onClick={() => choose(entry)}
          >
            <span class="truncate">{entry.label}</span>
            {entry.keys ? <Keys keys={entry.keys} /> : <span class="hint">{entry.kind}</span>}
          </div>
        ))}
      </div>
    </Layer>
  );
}
