import "./sidebar.css";
import { FolderPlus, Highlighter, Keyboard, Plus, Rss, Settings } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { showKeys } from "../commands/dialogs";
import { showFolderDialog } from "../feeds/dialogs";
import { t } from "../i18n";
import { place } from "../lib/router";
import { feeds, feedsByFolder, sortedFolders } from "../library/feeds";
import { COLLECTIONS, collectionNames } from "../library/views";
import { SavedSearches } from "../search/SavedSearches";
import { Brand } from "../ui/Brand";
import { IconButton } from "../ui/Button";
import { useFeedDrop } from "./drag";
import { FeedRow } from "./FeedRow";
import { FolderRow } from "./FolderRow";
import { Labels } from "./Labels";
import { RunningJobs } from "./RunningJobs";
import { ViewLink } from "./ViewLink";

// On a phone the sidebar is a screen that comes and goes.
let scrolledTo = 0;

export function Sidebar() {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo(0, scrolledTo), []);

  return (
    <div class="sidebar">
      <div class="sidebar-head">
        <Brand />
        <a class="icon-button" href="/add" aria-label={t().add.title} title={`${t().add.title} (a)`}>
          <Plus />
        </a>
      </div>
      <div
        class="sidebar-scroll"
        ref={scroller}
        onScroll={(event) => {
          scrolledTo = event.currentTarget.scrollTop;
        }}
      >
        <ul>
          {collectionNames.map((kind) => {
            const Icon = COLLECTIONS[kind].icon;
            return (
              <li key={kind} class="source">
                <ViewLink view={{ kind }} name={t().views[kind]} icon={<Icon />} />
              </li>
            );
          })}
          <li class="source">
            <a
              class="source-link"
              href="/highlights"
              aria-current={place.value.path === "/highlights" ? "page" : undefined}
            >
              <Highlighter />
              <span class="source-name truncate">{t().highlights.title}</span>
            </a>
          </li>
        </ul>
        <Subscriptions />
        <Labels />
        <SavedSearches />
      </div>
      <RunningJobs />
      <Foot />
    </div>
  );
}

function Subscriptions() {
  return (
    <div class="subscriptions" {...useFeedDrop(null)}>
      <div class="sidebar-heading">
        <h2 class="eyebrow">{t().feeds.title}</h2>
        <IconButton icon={FolderPlus} label={t().folders.create} onClick={() => showFolderDialog({})} />
      </div>
      <ul>
        {sortedFolders.value.map((folder) => (
          <FolderRow key={folder.id} folder={folder} />
        ))}
        {feedsByFolder.value.get(null)?.map((feed) => (
          <FeedRow key={feed.id} feed={feed} />
        ))}
      </ul>
      {feeds.value.length === 0 && <p class="sidebar-empty">{t().sidebar.empty}</p>}
    </div>
  );
}

function Foot() {
  const current = (href: string) => (place.value.path.startsWith(href) ? "page" : undefined);
  return (
    <div class="sidebar-foot">
      <a href="/feeds" aria-current={current("/feeds")}>
        <Rss />
        {t().feeds.title}
      </a>
      <a href="/settings" aria-current={current("/settings")}>
        <Settings />
        {t().settings.title}
      </a>
      <IconButton
        class="keyboard-only"
        icon={Keyboard}
        label={t().keys.title}
        shortcut="?"
        onClick={showKeys}
      />
    </div>
  );
}
