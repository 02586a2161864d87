import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useReducer, useState } from "preact/hooks";

export type VirtualRows = Virtualizer<HTMLElement, HTMLElement>;

interface Options {
  scroller: RefObject<HTMLElement | null>;
  ids: number[];
  rowHeight: number;
  scrollMargin?: number;
}

/** Which of many rows to draw. Each drawn row takes `data-index`, and `measureElement` as its ref. */
export function useVirtualRows({ scroller, ids, rowHeight, scrollMargin }: Options): VirtualRows {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const options = {
    count: ids.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => ids[index] ?? -index, [ids]),
    estimateSize: () => rowHeight,
    initialRect: { width: 0, height: innerHeight },
    overscan: 6,
    scrollMargin,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(),
  };
  const [rows] = useState<VirtualRows>(() => new Virtualizer(options));
  rows.setOptions(options);
  useLayoutEffect(() => rows._didMount(), [rows]);
  useLayoutEffect(() => rows._willUpdate());
  return rows;
}
