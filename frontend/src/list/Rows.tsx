import type { TargetedKeyboardEvent } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { expiredAt } from "../library/articles";
import { appearance } from "../preferences/modules";
import { Button } from "../ui/Button";
import { useVirtualRows } from "../ui/useVirtualRows";
import type { ArticleList } from "./article-list";
import { moveCursor } from "./current";
import type { ListProps } from "./ListPane";
import { Row } from "./Row";
import { readingHref } from "./route";
import { useCursorInSight, useMarkOnScroll, useScrollAnchor } from "./scrolling";

const ROWS_AHEAD = 40;
const ROW_HEIGHTS = { comfortable: 118, compact: 66 };

export function Rows({ route, list }: ListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const ids = list.ids.value;
  const rows = useVirtualRows({ scroller, ids, rowHeight: ROW_HEIGHTS[appearance.value.density] });
  const keepAnchor = useScrollAnchor(list, rows);
  const markPassed = useMarkOnScroll(route, list, rows);
  useCursorInSight(route, list, rows);

  const drawn = rows.getVirtualItems();
  const first = drawn[0]?.index ?? 0;
  const last = drawn.at(-1)?.index ?? 0;
  const isComplete = list.isComplete.value;

  useEffect(() => {
    if (!isComplete && !list.failure.peek() && last + ROWS_AHEAD >= ids.length) void list.loadMore();
  }, [list, ids, last, isComplete]);

  useEffect(() => {
    const timer = setTimeout(() => list.refreshRows(ids.slice(first, last + 1)), 30);
    return () => clearTimeout(timer);
  }, [list, ids, first, last, expiredAt.value]);

  // The list is one stop for the Tab key, or it would have no end.
  const cursorId = list.cursorId.value;
  const tabStop = drawn.some(({ key }) => key === cursorId) ? cursorId : ids[rows.range?.startIndex ?? 0];

  return (
    <div
      class="rows"
      data-marks-on-scroll={markPassed !== undefined}
      ref={scroller}
      onScroll={() => {
        keepAnchor();
        markPassed?.();
      }}
    >
      <ul style={{ height: `${rows.getTotalSize()}px` }} onKeyDown={moveWithArrows}>
        {drawn.map(({ index, key, start }) => (
          <li
            key={key}
            ref={rows.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={isComplete ? ids.length : -1}
            style={{ transform: `translateY(${start}px)` }}
          >
            <Row
              id={key as number}
              view={route.view}
              href={readingHref({ ...route, articleId: key as number })}
              match={list.matches.get(key as number)}
              isOpen={key === route.articleId}
              isCursor={key === cursorId}
              isTabStop={key === tabStop}
            />
          </li>
        ))}
      </ul>
      <End list={list} />
    </div>
  );
}

function moveWithArrows(event: TargetedKeyboardEvent<HTMLElement>): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  void moveCursor(event.key === "ArrowDown" ? 1 : -1, { open: false });
}

function End({ list }: { list: ArticleList }) {
  const failure = list.failure.value;
  return (
    <div class="rows-end">
      {failure ? (
        <>
          <p>{describeError(failure)}</p>
          <Button onClick={() => list.loadMore()}>{t().app.tryAgain}</Button>
        </>
      ) : list.isComplete.value ? (
        <p class="rows-last">{t().list.end}</p>
      ) : (
        <span class="spinner" role="img" aria-label={t().app.loading} />
      )}
    </div>
  );
}
