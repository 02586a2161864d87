import type { Article } from "../api/types";
import { beforeLeaving, coalesced } from "../lib/timing";
import { savePosition } from "../library/marks";

const FINISHED = 0.98;
const SAVE_MS = 700;

/** Resumes where the article was left, on any device, and records where it is left now. Returns a stop. */
export function followPosition(article: Article, scroller: HTMLElement): () => void {
  const range = () => scroller.scrollHeight - scroller.clientHeight;
  let position = article.position < FINISHED ? article.position : 0;
  let resumedAt = 0;

  // Images arrive late and lengthen the text, so the place is held until the reader moves.
  const resume = () => {
    scroller.scrollTop = position * range();
    resumedAt = scroller.scrollTop;
  };
  const growth = new ResizeObserver(resume);
  if (position > 0 && scroller.firstElementChild) {
    scroller.style.overflowAnchor = "none";
    growth.observe(scroller.firstElementChild);
    resume();
  }

  const save = coalesced(() => savePosition(article.id, position), SAVE_MS);
  const record = () => {
    if (scroller.scrollTop === resumedAt || range() <= 0) return;
    growth.disconnect();
    scroller.style.overflowAnchor = "";
    resumedAt = -1;
    position = scroller.scrollTop / range();
    save();
  };
  scroller.addEventListener("scroll", record, { passive: true });
  const stopListening = beforeLeaving(save.flush);

  return () => {
    scroller.removeEventListener("scroll", record);
    growth.disconnect();
    stopListening();
    save.flush();
  };
}
