import {
  CheckCheck,
  FolderInput,
  FolderPlus,
  Globe,
  ListFilter,
  Pause,
  Pencil,
  Play,
  RefreshCw,
  Trash,
} from "lucide-preact";
import type { Feed, Folder } from "../api/types";
import { t } from "../i18n";
import { openInNewTab } from "../lib/addresses";
import { sortedFolders } from "../library/feeds";
import type { View } from "../library/views";
import { markViewRead } from "../list/mark-view";
import { showRuleEditor } from "../rules/dialogs";
import { type MenuGroups, type MenuItem, showMenu } from "../ui/Menu";
import { showFeedEditor, showFolderDialog } from "./dialogs";
import { deleteFolder, moveFeeds, refreshFeed, setFeedsActive, unsubscribe } from "./subscriptions";

const markAllItem = (view: View): MenuItem => ({
  label: t().list.markAll,
  icon: CheckCheck,
  run: () => markViewRead(view),
});

const ruleItem = (kind: "feed" | "folder", id: number): MenuItem => ({
  label: `${t().rules.create}…`,
  icon: ListFilter,
  run: () => showRuleEditor({ scope: { kind, id } }),
});

export function showMoveMenu(chosen: Feed[], anchor: Element): void {
  const destination = (folder: Folder | null): MenuItem => ({
    label: folder?.name ?? t().folders.none,
    isChecked: chosen.every((feed) => feed.category?.id === folder?.id),
    run: () => moveFeeds(chosen, folder),
  });
  const create = () => showFolderDialog({ onCreated: (folder) => moveFeeds(chosen, folder) });
  showMenu(anchor, t().feeds.move, [
    sortedFolders.value.map(destination),
    [destination(null), { label: `${t().folders.create}…`, icon: FolderPlus, run: create }],
  ]);
}

export function feedMenu(feed: Feed, anchor: Element): MenuGroups {
  const { feeds } = t();
  const { site_url: site, is_active: isActive } = feed;
  return [
    [
      markAllItem({ kind: "feed", id: feed.id }),
      isActive && !feed.is_local && { label: feeds.refresh, icon: RefreshCw, run: () => refreshFeed(feed) },
      !!site && { label: feeds.visit, icon: Globe, run: () => openInNewTab(site) },
    ],
    [
      { label: `${feeds.edit}…`, icon: Pencil, run: () => showFeedEditor(feed) },
      { label: `${feeds.move}…`, icon: FolderInput, run: () => showMoveMenu([feed], anchor) },
      ruleItem("feed", feed.id),
      {
        label: isActive ? feeds.pause : feeds.resume,
        icon: isActive ? Pause : Play,
        run: () => setFeedsActive([feed], !isActive),
      },
    ],
    [{ label: feeds.unsubscribe, icon: Trash, isDanger: true, run: () => unsubscribe([feed]) }],
  ];
}

export function folderMenu(folder: Folder): MenuGroups {
  return [
    [
      markAllItem({ kind: "folder", id: folder.id }),
      { label: `${t().folders.rename}…`, icon: Pencil, run: () => showFolderDialog({ folder }) },
      ruleItem("folder", folder.id),
    ],
    [{ label: t().folders.delete, icon: Trash, isDanger: true, run: () => deleteFolder(folder) }],
  ];
}
