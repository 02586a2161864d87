import { t } from "../i18n";

/** The hosts that the Content-Security-Policy lets us frame. */
const PROVIDERS: Record<string, string> = {
  "www.youtube-nocookie.com": "YouTube",
  "player.vimeo.com": "Vimeo",
};

const make = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  fields: Partial<HTMLElementTagNameMap[Tag]>,
) => Object.assign(document.createElement(tag), fields);

/** Stands in for a video, so that its host hears nothing until the reader asks. */
export function embedButton(link: HTMLAnchorElement): HTMLElement {
  const address = link.dataset.embed ?? "";
  const provider = URL.canParse(address) ? PROVIDERS[new URL(address).host] : undefined;
  if (!provider) return link;
  const button = make("button", { type: "button", className: "prose-embed" });
  button.dataset.embed = address;
  button.append(
    make("strong", { textContent: t().reader.playVideo }),
    make("span", { textContent: t().reader.loadsFrom(provider) }),
  );
  return button;
}

export function playEmbed(button: HTMLElement): void {
  const address = new URL(button.dataset.embed ?? "");
  address.searchParams.set("autoplay", "1");
  const frame = make("iframe", {
    className: "prose-embed",
    title: t().reader.video,
    allow: "autoplay; encrypted-media; fullscreen; picture-in-picture",
    // YouTube refuses to play for a page that does not say what site it is.
    referrerPolicy: "strict-origin",
  });
  // "Same origin" is the provider's own, never ours.
  frame.sandbox.add("allow-scripts", "allow-same-origin", "allow-popups", "allow-presentation");
  frame.src = address.href;
  button.replaceWith(frame);
  frame.focus();
}
