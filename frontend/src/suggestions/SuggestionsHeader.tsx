import { CheckCheck, Ellipsis, PanelLeft, Shuffle } from "lucide-preact";
import { t } from "../i18n";
import { hasSidebar } from "../lib/media";
import { navigate } from "../lib/router";
import type { ListProps } from "../list/ListPane";
import { optionsOf, setViewOptions } from "../preferences/modules";
import { isSidebarHidden, toggleSidebar } from "../shell/layout";
import { IconButton } from "../ui/Button";
import { MenuButton } from "../ui/Menu";
import { markSuggestionsRead } from "./drawing";

export function SuggestionsHeader({ route: { view }, list }: ListProps) {
  const words = t().suggestions;
  const options = () => {
    const isChecked = !!optionsOf(view).mark_on_scroll;
    const run = () => setViewOptions(view, { mark_on_scroll: !isChecked });
    return [
      [{ label: t().list.markOnScroll, isChecked, run }],
      [{ label: `${t().digests.title}…`, run: () => navigate("/settings/digests") }],
    ];
  };
  return (
    <header class="list-head">
      {hasSidebar.value && isSidebarHidden.value && (
        <IconButton icon={PanelLeft} label={t().keys.sidebar} shortcut="u" onClick={toggleSidebar} />
      )}
      <div class="list-title">
        <h1 class="truncate">{t().views["for-you"]}</h1>
        <p class="truncate">{words.subtitle}</p>
      </div>
      <IconButton icon={Shuffle} label={words.another} onClick={() => list.reload()} />
      <IconButton
        icon={CheckCheck}
        label={words.markThese}
        shortcut="Shift+A"
        onClick={() => markSuggestionsRead(list.ids.value)}
      />
      <MenuButton icon={Ellipsis} label={t().list.options} items={options} />
    </header>
  );
}
