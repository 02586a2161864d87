import "./feeds.css";
import { FolderInput, Pause, Play, Plus, RefreshCw, Rss, Search, SearchX, Trash } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Feed } from "../api/types";
import { t } from "../i18n";
import { isRefreshing, refreshAll } from "../imports/jobs";
import { navigate, place } from "../lib/router";
import { fold } from "../lib/text";
import { feeds, isFailing } from "../library/feeds";
import { Button } from "../ui/Button";
import { useLoaded, useTitle } from "../ui/hooks";
import { Placeholder } from "../ui/Placeholder";
import { COLUMNS, type Sort, sorted } from "./columns";
import { FeedsTable } from "./FeedsTable";
import { showMoveMenu } from "./menus";
import { setFeedsActive, unsubscribe } from "./subscriptions";

/** The filter and the order live in the address. */
function useArrangement() {
  const { params } = place.value;
  const sort = {
    column: COLUMNS.find((column) => column === params.get("sort")) ?? "name",
    isDescending: params.has("down"),
  };
  const filter = params.get("q") ?? "";
  function arrange(q: string, { column, isDescending }: Sort): void {
    const next = new URLSearchParams({ sort: column, ...(isDescending && { down: "1" }), ...(q && { q }) });
    navigate(`/feeds?${next}`, { replace: true });
  }
  return { sort, filter, arrange };
}

export function FeedsPage() {
  const words = t().feeds;
  useTitle(words.title);
  const all = feeds.value;
  const { sort, filter, arrange } = useArrangement();
  const [selection, setSelection] = useState<ReadonlySet<number>>(new Set());
  const { value: statistics } = useLoaded(
    () => dataOf(api.GET("/api/feeds/statistics")),
    `${all.length} ${isRefreshing.value}`,
  );

  const { column, isDescending } = sort;
  const lines = useMemo(() => {
    const byFeed = new Map(statistics?.map((entry) => [entry.feed_id, entry]));
    const wanted = fold(filter.trim());
    const matching = all.filter((feed) =>
      fold(`${feed.name} ${feed.category?.name ?? ""} ${feed.feed_url}`).includes(wanted),
    );
    return sorted(
      matching.map((feed) => ({ feed, statistics: byFeed.get(feed.id) })),
      { column, isDescending },
    );
  }, [all, statistics, filter, column, isDescending]);

  // A feed that the filter hides is never acted on.
  const chosen = lines.map(({ feed }) => feed).filter(({ id }) => selection.has(id));
  const failing = all.filter(isFailing).length;

  return (
    <div class="feeds-page">
      <header class="feeds-head">
        <div class="page-head">
          <h1>{words.title}</h1>
          <p class="facts">
            <span>{words.count(all.length)}</span>
            {failing > 0 && (
              <span>
                <button
                  type="button"
                  class="link"
                  onClick={() => arrange("", { column: "status", isDescending: false })}
                >
                  {words.failing(failing)}
                </button>
              </span>
            )}
          </p>
        </div>
        <Button icon={RefreshCw} isBusy={isRefreshing.value} onClick={refreshAll}>
          <span class="wide-label">{words.refreshAll}</span>
        </Button>
        <a class="button" data-kind="primary" href="/add">
          <Plus />
          <span class="wide-label">{t().add.title}</span>
        </a>
      </header>
      <div class="feeds-tools">
        <label class="search-box">
          <Search />
          <input
            type="search"
            aria-label={words.filter}
            placeholder={words.filter}
            value={filter}
            onInput={(event) => arrange(event.currentTarget.value, sort)}
          />
        </label>
        {chosen.length > 0 && <BulkActions chosen={chosen} />}
      </div>
      {lines.length > 0 ? (
        <FeedsTable
          lines={lines}
          sort={sort}
          onSort={(next) => arrange(filter, next)}
          selection={selection}
          onSelect={setSelection}
        />
      ) : all.length > 0 ? (
        <Placeholder icon={SearchX} title={words.noneMatch} />
      ) : (
        <Placeholder icon={Rss} title={words.none} text={t().sidebar.empty} />
      )}
    </div>
  );
}

function BulkActions({ chosen }: { chosen: Feed[] }) {
  const words = t().feeds;
  const isPaused = chosen.every((feed) => !feed.is_active);
  return (
    <div class="bulk">
      <strong role="status">{words.selected(chosen.length)}</strong>
      <Button
        icon={FolderInput}
        aria-haspopup="menu"
        onClick={(event) => showMoveMenu(chosen, event.currentTarget)}
      >
        <span class="wide-label">{words.move}</span>
      </Button>
      <Button icon={isPaused ? Play : Pause} onClick={() => setFeedsActive(chosen, isPaused)}>
        <span class="wide-label">{isPaused ? words.resume : words.pause}</span>
      </Button>
      <Button kind="danger" icon={Trash} onClick={() => unsubscribe(chosen)}>
        <span class="wide-label">{words.unsubscribe}</span>
      </Button>
    </div>
  );
}
