import "./prose.css";
import type { TargetedMouseEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { Popover } from "../ui/Dialog";
import { showOverlay } from "../ui/overlay";
import { playEmbed } from "./embeds";
import { prepare, replaceBrokenImage } from "./prepare";

const LONGEST_NOTE = 1500;

/** A publisher's text. */
export function Prose({ html, language }: { html: string; language: string | null }) {
  const container = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => container.current?.replaceChildren(prepare(html)), [html]);
  return (
    // biome-ignore lint/a11y: the clicks are those of the links and buttons inside.
    <div
      class="prose"
      ref={container}
      lang={language ?? undefined}
      dir="auto"
      onClick={followClick}
      onErrorCapture={({ target }) => target instanceof HTMLImageElement && replaceBrokenImage(target)}
    />
  );
}

function followClick(event: TargetedMouseEvent<HTMLElement>): void {
  const clicked = event.target as Element;
  const embed = clicked.closest<HTMLElement>("button[data-embed]");
  if (embed) playEmbed(embed);

  const link = clicked.closest<HTMLAnchorElement>('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  const id = link.getAttribute("href")?.slice(1);
  const target = [...event.currentTarget.querySelectorAll<HTMLElement>("[id]")].find(
    (element) => element.id === id || encodeURI(element.id) === id,
  );
  if (!target) return;
  const note = noteOf(link, target);
  if (note) showOverlay(<Footnote anchor={link} html={note.innerHTML} />);
  else {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "center" });
  }
}

/** The note that a link calls, if it is a footnote's mark: raised, or a bare number, and pointing down. */
function noteOf(link: HTMLElement, target: HTMLElement): HTMLElement | undefined {
  const isMark =
    link.closest("sup") ?? link.querySelector("sup") ?? /^\[?\d{1,3}\]?$/.exec(link.textContent ?? "");
  const isBelow = link.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
  const note = target.closest<HTMLElement>("li, p, aside, dd, .prose div");
  return isMark && isBelow && note && (note.textContent ?? "").length <= LONGEST_NOTE ? note : undefined;
}

function Footnote({ anchor, html }: { anchor: Element; html: string }) {
  const container = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const note = prepare(html);
    for (const wayBack of note.querySelectorAll('a[href^="#"]')) wayBack.remove();
    container.current?.replaceChildren(note);
  }, [html]);
  return (
    <Popover label={t().reader.footnote} anchor={anchor}>
      <div class="prose footnote" dir="auto" ref={container} />
    </Popover>
  );
}
