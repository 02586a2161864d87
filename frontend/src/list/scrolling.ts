import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { coalesced } from "../lib/timing";
import { mark } from "../library/marks";
import { optionsOf } from "../preferences/modules";
import type { VirtualRows } from "../ui/useVirtualRows";
import type { ArticleList } from "./article-list";
import type { ReadingRoute } from "./route";

function topRow(rows: VirtualRows) {
  const scrolled = rows.scrollElement?.scrollTop ?? 0;
  const row = rows.getVirtualItemForOffset(scrolled);
  return row && scrolled > 0
    ? { id: row.key as number, index: row.index, offset: scrolled - row.start }
    : undefined;
}

/** Returns to the list's place when it is shown again. Call the result on scroll, to keep that place. */
export function useScrollAnchor(list: ArticleList, rows: VirtualRows): () => void {
  const isRestoring = useRef(false);
  useLayoutEffect(() => {
    const { anchor } = list;
    const index = anchor ? list.ids.peek().indexOf(anchor.id) : -1;
    if (!anchor || index < 0) {
      rows.scrollToOffset(0);
      return;
    }
    isRestoring.current = true;
    rows.scrollToIndex(index, {
      align: "start",
      onSettled(isReached) {
        if (isReached) rows.scrollBy(anchor.offset);
        isRestoring.current = false;
      },
    });
  }, [list, rows]);

  return () => {
    if (!isRestoring.current) list.anchor = topRow(rows);
  };
}

/** If the view asks for it, returns what to call on scroll to mark the rows that have left by the top. */
export function useMarkOnScroll({ view, search }: ReadingRoute, list: ArticleList, rows: VirtualRows) {
  const isOn = !!optionsOf(view).mark_on_scroll && !search;
  return useMemo(() => {
    if (!isOn) return undefined;
    // Each row is marked once, so one that is put back to unread stays so.
    let passed = Math.max(0, list.ids.peek().indexOf(list.anchor?.id ?? -1));
    return coalesced(() => {
      const isPastTheEnd = (rows.scrollElement?.scrollTop ?? 0) >= rows.getTotalSize() - 1;
      const top = isPastTheEnd ? rows.options.count : (topRow(rows)?.index ?? 0);
      mark(list.ids.peek().slice(passed, top), "is_read", true);
      passed = Math.max(passed, top);
    }, 300);
  }, [isOn, list, rows]);
}

/** Follows the keys with the scroll position and, when no article has it, with the focus. */
export function useCursorInSight({ articleId }: ReadingRoute, list: ArticleList, rows: VirtualRows): void {
  const cursorId = list.cursorId.value;
  const previous = useRef({ cursorId: list.anchor && cursorId, articleId });
  useLayoutEffect(() => {
    const before = previous.current;
    previous.current = { cursorId, articleId };
    const index = list.ids.peek().indexOf(cursorId ?? -1);
    if (index < 0) return;
    const hasMoved = cursorId !== before.cursorId;
    const wasClosed = before.articleId !== undefined && articleId === undefined;
    const focusRow = () => {
      const isTyping = document.activeElement instanceof HTMLInputElement;
      if (isTyping || cursorId !== list.cursorId.peek() || cursorId === previous.current.articleId) return;
      rows.elementsCache
        .get(cursorId as number)
        ?.querySelector("a")
        ?.focus({ preventScroll: true });
    };
    if (hasMoved) rows.scrollToIndex(index, { onSettled: focusRow });
    if (hasMoved || wasClosed) focusRow();
  }, [cursorId, articleId, list, rows]);
}
