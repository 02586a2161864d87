import { Archive, ArchiveRestore, Check, Circle, Star, StarOff } from "lucide-preact";
import type { ComponentChildren, TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { mark } from "../library/marks";
import { showToast } from "../ui/toasts";

const SLACK = 10;
const COMMIT = 84;

let dismissLast: (() => void) | undefined;

function commit(article: Article, field: "is_read" | "is_favorite" | "is_archived"): void {
  const value = !article[field];
  const {
    list: { swiped },
    saving,
  } = t();
  const message = {
    is_read: value ? swiped.read : swiped.unread,
    is_favorite: value ? swiped.favourite : swiped.notFavourite,
    is_archived: value ? saving.archived : saving.unarchived,
  }[field];
  mark([article.id], field, value);
  dismissLast?.();
  dismissLast = showToast(message, { undo: () => mark([article.id], field, !value) });
}

interface Props {
  article: Article;
  archives: boolean;
  children: ComponentChildren;
}

/** To the right marks a row read or unread, or archives it; to the left makes it a favourite. */
export function Swipe({ article, archives, children }: Props) {
  const start = useRef<{ x: number; y: number } | undefined>(undefined);
  const [shift, setShift] = useState(0);

  function move({ clientX, clientY }: TargetedPointerEvent<HTMLElement>): void {
    if (!start.current) return;
    const across = clientX - start.current.x;
    if (shift || Math.abs(across) > Math.max(SLACK, Math.abs(clientY - start.current.y))) setShift(across);
  }

  function end(): void {
    start.current = undefined;
    setShift(0);
  }

  function release({ clientX }: TargetedPointerEvent<HTMLElement>): void {
    const across = start.current && shift ? clientX - start.current.x : 0;
    if (Math.abs(across) >= COMMIT)
      commit(article, across < 0 ? "is_favorite" : archives ? "is_archived" : "is_read");
    end();
  }

  const Done = archives ? (article.is_archived ? ArchiveRestore : Archive) : article.is_read ? Circle : Check;
  const Icon = shift > 0 ? Done : article.is_favorite ? StarOff : Star;
  return (
    <div
      class="swipe"
      data-moving={shift !== 0}
      style={{ "--shift": `${shift}px` }}
      onPointerDown={({ pointerType, clientX, clientY }) => {
        if (pointerType !== "mouse") start.current = { x: clientX, y: clientY };
      }}
      onPointerMove={move}
      // Or Chrome starts an unseen fling, and spends the next tap on stopping it.
      onTouchMove={(event) => shift && event.cancelable && event.preventDefault()}
      onPointerUp={release}
      onPointerCancel={end}
    >
      {shift !== 0 && (
        <div
          class="swipe-hint"
          data-side={shift > 0 ? "read" : "favourite"}
          data-ready={Math.abs(shift) >= COMMIT}
        >
          <Icon />
        </div>
      )}
      {children}
    </div>
  );
}
