import { BookDown, CheckCheck, Ellipsis, PanelLeft, RefreshCw, Search } from "lucide-preact";
import type { ViewOptions } from "../api/types";
import { showFeedEditor, showFeedHealth } from "../feeds/dialogs";
import { setFeedsActive } from "../feeds/subscriptions";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { isRefreshing } from "../imports/jobs";
import { download } from "../lib/addresses";
import { hasSidebar } from "../lib/media";
import { DAY } from "../lib/timing";
import { unreadTotal } from "../library/counts";
import { feedsById, isFailing } from "../library/feeds";
import { labelOf } from "../library/labels";
import { isPicked, isQueue, type View, viewCount, viewName } from "../library/views";
import { optionsOf, setViewOptions } from "../preferences/modules";
import { savedSearchMenu } from "../search/menus";
import { openSearch } from "../search/navigation";
import { savedSearchOf } from "../search/saved";
import { isSidebarHidden, toggleSidebar } from "../shell/layout";
import { IconButton } from "../ui/Button";
import { MenuButton, type MenuGroups } from "../ui/Menu";
import { reopenView } from "./current";
import type { ListProps } from "./ListPane";
import { markViewRead } from "./mark-view";
import { refreshView } from "./refresh";

const ORDERS = ["newest", "oldest", "quiet"] as const;
const AGES = { day: DAY, week: 7 * DAY, month: 30 * DAY };

export function ListHeader({ route: { view }, list: shown }: ListProps) {
  const { list } = t();
  const count = view.kind === "all" ? unreadTotal.value : viewCount(view);
  const isLocal = view.kind === "feed" && feedsById.value.get(view.id)?.is_local;
  const search = view.kind === "search" ? savedSearchOf(view.id) : undefined;
  const counted = isPicked(view) ? list.articles(count) : count ? list.unread(count) : list.nothingUnread;
  const description = view.kind === "label" && labelOf(view.id)?.description;
  return (
    <>
      <header class="list-head">
        {hasSidebar.value && isSidebarHidden.value && (
          <IconButton icon={PanelLeft} label={t().keys.sidebar} shortcut="u" onClick={toggleSidebar} />
        )}
        <div class="list-title">
          <h1 class="truncate" dir="auto">
            {viewName(view)}
          </h1>
          <p>{search ? t().search.results(shown.total.value) : counted}</p>
        </div>
        <IconButton icon={Search} label={t().search.label} shortcut="/" onClick={openSearch} />
        {!isLocal && (
          <IconButton
            class={isRefreshing.value ? "is-turning" : ""}
            icon={RefreshCw}
            label={list.refresh}
            shortcut="r"
            onClick={() => refreshView(view)}
          />
        )}
        {!isQueue(view) && (
          <IconButton
            icon={CheckCheck}
            label={list.markAll}
            shortcut="Shift+A"
            onClick={() => markViewRead(view)}
          />
        )}
        <MenuButton
          icon={Ellipsis}
          label={list.options}
          items={() => (search ? savedSearchMenu(search) : optionsMenu(view))}
        />
      </header>
      {description && (
        <p class="list-description" dir="auto">
          {description}
        </p>
      )}
      {view.kind === "feed" && <FeedNotice id={view.id} />}
    </>
  );
}

function optionsMenu(view: View): MenuGroups {
  const { list } = t();
  const { order = "newest", unread_only, mark_on_scroll } = optionsOf(view);
  const feed = view.kind === "feed" ? feedsById.value.get(view.id) : undefined;
  const book = view.kind === "saved" ? "filter=saved" : view.kind === "label" && `label_id=${view.id}`;
  const relist = (change: ViewOptions) => () => {
    setViewOptions(view, change);
    reopenView();
  };
  return [
    ORDERS.filter((value) => !((feed || isQueue(view)) && value === "quiet")).map((value) => ({
      label: list.orders[value],
      isChecked: value === (order ?? "newest"),
      run: relist({ order: value }),
    })),
    [
      view.id !== undefined && {
        label: list.unreadOnly,
        isChecked: !!unread_only,
        run: relist({ unread_only: !unread_only }),
      },
      !isQueue(view) && {
        label: list.markOnScroll,
        isChecked: !!mark_on_scroll,
        run: () => setViewOptions(view, { mark_on_scroll: !mark_on_scroll }),
      },
    ],
    (["day", "week", "month"] as const).map(
      (age) =>
        !isQueue(view) && {
          label: list.markOlder[age],
          run: () => markViewRead(view, AGES[age]),
        },
    ),
    [
      !!book &&
        viewCount(view) > 0 && {
          label: t().saving.epub,
          icon: BookDown,
          run: () => download(`/api/exports/epub?${book}`),
        },
      feed && { label: `${t().feeds.edit}…`, run: () => showFeedEditor(feed) },
    ],
  ];
}

function FeedNotice({ id }: { id: number }) {
  const feed = feedsById.value.get(id);
  if (feed && isFailing(feed)) {
    return (
      <p class="list-notice">
        <span>{describeFailure(feed.last_error_code, feed.last_error ?? "")}</span>
        <button type="button" class="link" onClick={(event) => showFeedHealth(feed, event.currentTarget)}>
          {t().feeds.details}
        </button>
      </p>
    );
  }
  if (!feed || feed.is_active) return null;
  return (
    <p class="list-notice">
      <span>{t().feeds.pausedNotice}</span>
      <button type="button" class="link" onClick={() => setFeedsActive([feed], true)}>
        {t().feeds.resume}
      </button>
    </p>
  );
}
