import { signal, useComputed } from "@preact/signals";
import type { TargetedMouseEvent } from "preact";
import type { Feed, Folder } from "../api/types";
import { moveFeeds } from "../feeds/subscriptions";

let dragged: Feed | undefined;

/** The folder under the pointer; null is "in no folder". */
const targetId = signal<number | null>();

export function dragFeed(feed: Feed) {
  return {
    draggable: true,
    onDragStart(event: DragEvent) {
      dragged = feed;
      event.dataTransfer?.setData("text/plain", feed.is_local ? feed.name : feed.feed_url);
    },
    onDragEnd() {
      dragged = undefined;
      targetId.value = undefined;
    },
  };
}

export function useFeedDrop(folder: Folder | null) {
  const id = folder?.id ?? null;
  const canTake = () => dragged !== undefined && (dragged.category?.id ?? null) !== id;
  const hover = (event: DragEvent) => {
    event.stopPropagation();
    targetId.value = canTake() ? id : undefined;
    if (canTake()) event.preventDefault();
  };
  return {
    "data-drop-target": useComputed(() => targetId.value === id).value,
    onDragEnter: hover,
    onDragOver: hover,
    onDrop(event: DragEvent) {
      event.preventDefault();
      event.stopPropagation();
      if (dragged && canTake()) void moveFeeds([dragged], folder);
      // The row moves, and a row that is gone gets no dragend.
      dragged = undefined;
      targetId.value = undefined;
    },
  };
}

/** A right click, or a long press, opens the row's own menu. */
export function openRowMenu(event: TargetedMouseEvent<HTMLElement>): void {
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>(".source-menu")?.click();
}
