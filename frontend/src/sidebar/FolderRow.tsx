import { ChevronRight, Ellipsis, TriangleAlert } from "lucide-preact";
import type { Folder } from "../api/types";
import { folderMenu } from "../feeds/menus";
import { t } from "../i18n";
import { feedsByFolder, isFailing } from "../library/feeds";
import { setViewOptions } from "../preferences/modules";
import { IconButton } from "../ui/Button";
import { MenuButton } from "../ui/Menu";
import { openRowMenu, useFeedDrop } from "./drag";
import { FeedRow } from "./FeedRow";
import { isCollapsed } from "./order";
import { ViewLink } from "./ViewLink";

export function FolderRow({ folder }: { folder: Folder }) {
  const view = { kind: "folder", id: folder.id } as const;
  const isOpen = !isCollapsed(folder);
  const inside = feedsByFolder.value.get(folder.id) ?? [];
  const failing = isOpen ? 0 : inside.filter(isFailing).length;
  const toggle = () => setViewOptions(view, { collapsed: isOpen });

  return (
    <li class="folder" {...useFeedDrop(folder)}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a shortcut to the row's menu button. */}
      <div class="source" onContextMenu={openRowMenu}>
        <IconButton
          class="folder-toggle"
          icon={ChevronRight}
          label={t().folders.feedsIn(folder.name)}
          aria-expanded={isOpen}
          onClick={toggle}
        />
        <ViewLink view={view} name={folder.name} />
        {failing > 0 && (
          <IconButton
            class="source-warning"
            icon={TriangleAlert}
            label={t().feeds.failing(failing)}
            onClick={toggle}
          />
        )}
        <MenuButton
          class="source-menu"
          icon={Ellipsis}
          label={t().app.actionsFor(folder.name)}
          items={() => folderMenu(folder)}
        />
      </div>
      {isOpen && inside.length > 0 && (
        <ul>
          {inside.map((feed) => (
            <FeedRow key={feed.id} feed={feed} />
          ))}
        </ul>
      )}
    </li>
  );
}
