import "./search.css";
import { Ellipsis, Search } from "lucide-preact";
import { t } from "../i18n";
import { openRowMenu } from "../sidebar/drag";
import { ViewLink } from "../sidebar/ViewLink";
import { MenuButton } from "../ui/Menu";
import { savedSearchMenu } from "./menus";
import { savedSearches } from "./saved";

/** The sidebar's last section. */
export function SavedSearches() {
  if (savedSearches.value.length === 0) return null;
  return (
    <div class="sidebar-labels saved-searches">
      <div class="sidebar-heading">
        <h2 class="eyebrow">{t().searches.title}</h2>
      </div>
      <ul>
        {savedSearches.value.map((search) => (
          <li key={search.id} class="source" title={search.q} onContextMenu={openRowMenu}>
            <ViewLink view={{ kind: "search", id: search.id }} name={search.name} icon={<Search />} />
            <MenuButton
              class="source-menu"
              icon={Ellipsis}
              label={t().app.actionsFor(search.name)}
              items={() => savedSearchMenu(search)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
