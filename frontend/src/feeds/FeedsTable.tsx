import { ArrowDown, ArrowUp, Ellipsis, Lock, TriangleAlert } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Feed } from "../api/types";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatNumber, formatPercent, formatRelative } from "../i18n/format";
import { hostOf } from "../lib/addresses";
import { place } from "../lib/router";
import { FeedIcon } from "../library/FeedIcon";
import { isFailing } from "../library/feeds";
import { isNewsletter } from "../newsletters/feeds";
import { MenuButton } from "../ui/Menu";
import { useVirtualRows } from "../ui/useVirtualRows";
import { COLUMNS, type FeedLine, type Sort, shareRead } from "./columns";
import { showFeedHealth } from "./dialogs";
import { feedMenu } from "./menus";

// As in feeds.css.
const ROW_HEIGHT = 56;

let scrolledTo = 0;

interface Props {
  lines: FeedLine[];
  sort: Sort;
  onSort(sort: Sort): void;
  selection: ReadonlySet<number>;
  onSelect(selection: ReadonlySet<number>): void;
}

export function FeedsTable(props: Props) {
  const { lines, selection, onSelect } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const lastToggled = useRef(0);
  const ids = useMemo(() => lines.map(({ feed }) => feed.id), [lines]);
  const rows = useVirtualRows({ scroller, ids, rowHeight: ROW_HEIGHT });
  const drawn = rows.getVirtualItems();
  useLayoutEffect(() => scroller.current?.scrollTo(0, place.peek().isResumed ? scrolledTo : 0), []);

  function toggle(index: number, { shiftKey }: MouseEvent): void {
    const from = shiftKey ? lastToggled.current : index;
    const range = new Set(ids.slice(Math.min(from, index), Math.max(from, index) + 1));
    const isOn = !selection.has(ids[index] ?? -1);
    lastToggled.current = index;
    onSelect(new Set(ids.filter((id) => (range.has(id) ? isOn : selection.has(id)))));
  }

  const room = {
    "--before": `${drawn[0]?.start ?? 0}px`,
    "--after": `${rows.getTotalSize() - (drawn.at(-1)?.end ?? 0)}px`,
  };
  return (
    <div
      class="feeds-scroll"
      ref={scroller}
      onScroll={(event) => {
        scrolledTo = event.currentTarget.scrollTop;
      }}
    >
      <table class="feeds-table" aria-label={t().feeds.title} aria-rowcount={lines.length + 1}>
        <Head {...props} ids={ids} />
        <tbody style={room}>
          {drawn.map(({ index, key }) => {
            const line = lines[index] as FeedLine;
            const isSelected = selection.has(line.feed.id);
            return (
              <tr key={key} aria-rowindex={index + 2} data-selected={isSelected}>
                <td class="column-check">
                  <label class="check">
                    <input
                      type="checkbox"
                      aria-label={t().feeds.select(line.feed.name)}
                      checked={isSelected}
                      onClick={(event) => toggle(index, event)}
                    />
                  </label>
                </td>
                <Cells line={line} />
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Head({ ids, sort, onSort, selection, onSelect }: Props & { ids: number[] }) {
  const words = t().feeds;
  const selected = ids.filter((id) => selection.has(id)).length;
  const Arrow = sort.isDescending ? ArrowDown : ArrowUp;
  const direction = sort.isDescending ? "descending" : "ascending";
  return (
    <thead>
      <tr aria-rowindex={1}>
        <td class="column-check">
          <label class="check">
            <input
              type="checkbox"
              aria-label={words.selectAll}
              checked={selected === ids.length}
              indeterminate={selected > 0 && selected < ids.length}
              onClick={() => onSelect(new Set(selected > 0 ? [] : ids))}
            />
          </label>
        </td>
        {COLUMNS.map((column) => (
          <th
            key={column}
            scope="col"
            class={`column-${column}`}
            aria-sort={column === sort.column ? direction : undefined}
          >
            <button
              type="button"
              onClick={() => onSort({ column, isDescending: column === sort.column && !sort.isDescending })}
            >
              {words.columns[column]}
              {column === sort.column && <Arrow />}
            </button>
          </th>
        ))}
        <td class="column-menu" />
      </tr>
    </thead>
  );
}

function Cells({ line }: { line: FeedLine }) {
  const { feed, statistics } = line;
  const share = shareRead(line);
  const when = (time?: string | null) => (time ? formatRelative(time) : "–");
  return (
    <>
      <td class="column-name">
        <a href={`/feed/${feed.id}`}>
          <FeedIcon feed={feed} />
          <strong class="truncate" dir="auto">
            {feed.name}
          </strong>
          <span class="hint truncate">
            {feed.has_credentials && <Lock />}
            <span class="narrow-only">
              {feed.is_active ? t().feeds.perWeek(formatNumber(feed.posts_per_week)) : t().feeds.paused} ·{" "}
            </span>
            {isNewsletter(feed)
              ? t().newsletters.kind
              : feed.is_local
                ? t().feeds.local
                : hostOf(feed.site_url ?? feed.feed_url)}
          </span>
        </a>
      </td>
      <td class="column-folder truncate">{feed.category?.name ?? "–"}</td>
      <td class="column-perWeek">{formatNumber(feed.posts_per_week)}</td>
      <td class="column-shareRead">{share === undefined ? "–" : formatPercent(share)}</td>
      <td class="column-lastPost">{when(statistics?.last_post_at)}</td>
      <td class="column-lastSuccess">{when(feed.is_local ? null : feed.last_success_at)}</td>
      <td class="column-status">
        <Status feed={feed} />
      </td>
      <td class="column-menu">
        <MenuButton
          icon={Ellipsis}
          label={t().app.actionsFor(feed.name)}
          items={(anchor) => feedMenu(feed, anchor)}
        />
      </td>
    </>
  );
}

function Status({ feed }: { feed: Feed }) {
  if (feed.is_local && feed.is_active) return <>–</>;
  if (feed.is_pushed && !feed.warning && !isFailing(feed)) {
    return (
      <button
        type="button"
        class="status status-pushed truncate"
        data-active
        onClick={(event) => showFeedHealth(feed, event.currentTarget)}
      >
        {t().feeds.pushed}
      </button>
    );
  }
  if (!isFailing(feed)) {
    return (
      <span class="status truncate" data-active={feed.is_active} title={feed.warning ?? undefined}>
        {feed.is_active ? (feed.warning ?? t().feeds.working) : t().feeds.paused}
      </span>
    );
  }
  const reason = describeFailure(feed.last_error_code, feed.last_error ?? "");
  return (
    <button
      type="button"
      class="status-failing"
      title={reason}
      onClick={(event) => showFeedHealth(feed, event.currentTarget)}
    >
      <TriangleAlert />
      <span class="truncate">{reason}</span>
    </button>
  );
}
