import type { Article } from "../api/types";
import { t } from "../i18n";
import { hostOf, NEW_TAB } from "../lib/addresses";
import { embedButton } from "./embeds";

const MANY_BLOCKS = 200;

/** Fits sanitised HTML to the reader. The server has already removed whatever could run. */
export function prepare(html: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = html;
  const text = template.content;
  const each = <E extends HTMLElement>(selector: string, change: (element: E) => void) =>
    text.querySelectorAll<E>(selector).forEach(change);

  // No class of the publisher's may borrow a style of the app's.
  each("[class], [style]", (element) => {
    element.removeAttribute("class");
    element.removeAttribute("style");
  });
  each<HTMLImageElement>("img", (image) => {
    Object.assign(image, { alt: image.alt, loading: "lazy", decoding: "async" });
  });
  each<HTMLMediaElement>("audio, video", (media) =>
    Object.assign(media, { controls: true, preload: "none" }),
  );
  each<HTMLAnchorElement>("a[data-embed]", (link) => link.replaceWith(embedButton(link)));
  each<HTMLAnchorElement>('a[href]:not([href^="#"])', (link) => {
    Object.assign(link, NEW_TAB);
    if (!link.textContent?.trim() && !link.querySelector('img:not([alt=""])')) link.title = hostOf(link.href);
  });
  each("table", (table) => {
    const frame = Object.assign(document.createElement("div"), { className: "prose-table", tabIndex: 0 });
    table.replaceWith(frame);
    frame.append(table);
  });
  each("pre", (code) => Object.assign(code, { tabIndex: 0, dir: code.dir || "ltr" }));
  each(
    ":is(p, ul, ol, blockquote, h1, h2, h3, h4, h5, h6):not([dir], [dir] *, li *, blockquote *)",
    (block) => {
      block.dir = "auto";
    },
  );
  rankHeadings(text);
  // The browser then lays out only the part of a very long text that is in sight.
  if (text.childElementCount > MANY_BLOCKS) {
    for (const block of [...text.children].slice(MANY_BLOCKS)) block.classList.add("prose-far");
  }
  return text;
}

/** Publishers start at any level and skip some. Here their headings go on from the article's title. */
function rankHeadings(text: DocumentFragment): void {
  const above: string[] = [];
  for (const heading of text.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    if (!heading.textContent?.trim()) {
      heading.replaceWith(...heading.childNodes);
      continue;
    }
    while ((above.at(-1) ?? "") >= heading.tagName) above.pop();
    above.push(heading.tagName);
    heading.ariaLevel = String(Math.min(6, above.length + 1));
  }
}

export function replaceBrokenImage(image: HTMLImageElement): void {
  const textContent = image.alt || t().reader.brokenImage;
  image.replaceWith(
    Object.assign(document.createElement("span"), { className: "prose-missing", textContent }),
  );
}

/** Some feeds send an article's picture beside its text. This is that picture as HTML, or nothing. */
export function leadImage({ image_url, enclosures }: Article, content: string): string {
  const isCover = enclosures.some(({ mime_type }) => /^(audio|video)\//.test(mime_type));
  if (!image_url || isCover || /<img|<video|data-embed=/.test(content)) return "";
  const inert = document.implementation.createHTMLDocument();
  return `<figure>${Object.assign(inert.createElement("img"), { src: image_url }).outerHTML}</figure>`;
}
