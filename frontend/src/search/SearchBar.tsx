import "./search.css";
import { ArrowDownWideNarrow, Pin, Search as SearchIcon, X } from "lucide-preact";
import type { TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { viewName } from "../library/views";
import { isSearch } from "../list/article-list";
import { moveCursor } from "../list/current";
import type { ListProps } from "../list/ListPane";
import type { Search } from "../list/route";
import { IconButton } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { VERBATIM } from "../ui/Form";
import { MenuButton } from "../ui/Menu";
import { showSearchDialog } from "./menus";
import { changeSearch, closeSearch } from "./navigation";

const TYPING_PAUSE_MS = 160;
const LONGEST_QUERY = 200;

export function SearchBar({ route: { view }, search, list }: ListProps & { search: Search }) {
  const words = t().search;
  const { query } = list;
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef<number | undefined>(undefined);

  // The address leads (Back, the palette), except while someone is typing ahead of it.
  useLayoutEffect(() => {
    const box = input.current;
    if (!box || pause.current !== undefined) return;
    if (box.value !== search.text) box.value = search.text;
    if (search.text === "") box.focus();
  }, [search.text]);
  useLayoutEffect(() => () => clearTimeout(pause.current), []);

  function submit(): void {
    clearTimeout(pause.current);
    pause.current = undefined;
    const text = input.current?.value ?? "";
    if (text !== search.text) changeSearch({ text });
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>): void {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") {
      closeSearch();
      return;
    }
    submit();
    event.currentTarget.blur();
    void moveCursor(1, { open: false });
  }

  const orders = [false, true].map((isByRelevance) => ({
    label: isByRelevance ? words.relevance : t().list.orders.newest,
    isChecked: isByRelevance === search.isByRelevance,
    run: () => changeSearch({ isByRelevance }),
  }));

  return (
    <search class="search-bar">
      <h1 class="visually-hidden">{words.label}</h1>
      <div class="search-line">
        <label class="search-box">
          <SearchIcon />
          <input
            ref={input}
            type="search"
            enterKeyHint="search"
            aria-label={words.label}
            placeholder={words.placeholder}
            maxLength={LONGEST_QUERY}
            onInput={() => {
              clearTimeout(pause.current);
              pause.current = window.setTimeout(submit, TYPING_PAUSE_MS);
            }}
            onKeyDown={onKeyDown}
            {...VERBATIM}
          />
        </label>
        {isSearch(query) && search.text !== "" && (
          <IconButton icon={Pin} label={t().searches.keep} onClick={() => showSearchDialog({ query })} />
        )}
        <IconButton icon={X} label={words.close} shortcut="Esc" onClick={closeSearch} />
      </div>
      <div class="search-line">
        {view.kind !== "all" && (
          <Choice
            hideLabel
            label={words.scope}
            options={{
              here: viewName(view.kind === "for-you" ? { kind: "unread" } : view) ?? "",
              everywhere: words.everywhere,
            }}
            value={search.isEverywhere ? "everywhere" : "here"}
            onChange={(scope) => changeSearch({ isEverywhere: scope === "everywhere" })}
          />
        )}
        <p class="search-total" aria-live="polite">
          {isSearch(query) ? words.results(list.total.value) : view.kind === "all" && words.hint}
        </p>
        <MenuButton icon={ArrowDownWideNarrow} label={words.order} items={() => [orders]} />
      </div>
    </search>
  );
}
