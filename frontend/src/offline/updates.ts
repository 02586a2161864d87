import { isReachable } from "../api/connection";
import { t } from "../i18n";
import { navigate, place } from "../lib/router";
import { Shelf } from "../lib/storage";
import { isPlaying } from "../player/playback";
import { showToast } from "../ui/toasts";

const RELOAD_PAUSE_MS = 10_000;

const lastReload = new Shelf<number>(sessionStorage, "reloaded");
const scriptOf = (page: Document) => page.querySelector("script[type=module]")?.getAttribute("src");
let isOutdated = false;

export function installServiceWorker(): void {
  if (import.meta.env.PROD) navigator.serviceWorker?.register("/sw.js").catch(() => undefined);
  // A notification was clicked.
  navigator.serviceWorker?.addEventListener("message", ({ data: path, ports }) => {
    navigate(path);
    ports[0]?.postMessage("moved");
  });

  // A screen of this version is no longer on the server. A reload keeps the place and the queue.
  window.addEventListener("vite:preloadError", () => {
    if (!isReachable.value || Date.now() - (lastReload.get() ?? 0) < RELOAD_PAUSE_MS) return;
    lastReload.set(Date.now());
    location.reload();
  });
}

/** An update restarts the server and so breaks the event stream: each new connection is the time to look. */
export async function checkForUpdate(): Promise<void> {
  const html = await fetch("/", { cache: "no-cache" })
    .then((response) => response.text())
    .catch(() => "");
  const served = scriptOf(new DOMParser().parseFromString(html, "text/html"));
  if (isOutdated || !served || served === scriptOf(document)) return;

  isOutdated = true;
  showToast(t().app.updated, { action: { label: t().app.reload, run: () => location.reload() } });
  // Otherwise at the next move, when nothing half-typed can be lost.
  const { path } = place.peek();
  place.subscribe(
    (next) => next.path !== path && !isPlaying.peek() && isReachable.peek() && location.reload(),
  );
}
