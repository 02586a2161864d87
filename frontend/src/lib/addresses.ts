/** The host as people say it. */
export function hostOf(address: string): string {
  return URL.canParse(address) ? new URL(address).hostname.replace(/^www\./, "") : address;
}

export const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" } as const;

export function openInNewTab(address: string): void {
  window.open(address, NEW_TAB.target, "noopener,noreferrer");
}

/** For an address that answers with an attachment. */
export function download(href: string): void {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}
