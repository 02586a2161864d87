/** Written above this script by plugins/service-worker.ts. */
declare const BUILD: { version: string; files: string[] };

/** A push message, as features/notifications/channels/push.py writes it. */
type Card = Record<"title" | "body" | "path" | "tag" | "lang", string>;

const worker = self as unknown as ServiceWorkerGlobalScope;
const SHELL_PREFIX = "leafpost-shell-";
const SHELL = SHELL_PREFIX + BUILD.version;
const PATIENCE_MS = 3000;

worker.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(SHELL)
      .then((cache) => cache.addAll(BUILD.files))
      .then(() => worker.skipWaiting()),
  );
});

worker.addEventListener("activate", (event) => {
  event.waitUntil(dropOldShells().then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== worker.location.origin) return;

  if (pathname.startsWith("/api/")) {
    // Answers of the API are never stored here. The page keeps the images that it wants offline.
    if (request.destination === "image") event.respondWith(storedOrFetched(request));
  } else if (request.mode === "navigate") {
    event.respondWith(newestPage(request));
  } else if (pathname.startsWith("/assets/")) {
    event.respondWith(storedOrFetched(request));
  } else if (pathname !== "/" && BUILD.files.includes(pathname)) {
    event.respondWith(storedOrFetched(request, SHELL));
  }
});

worker.addEventListener("push", (event) => {
  if (!event.data) return;
  const { title, body, path, tag, lang }: Card = event.data.json();
  // A message that comes twice has the same tag, and so shows once.
  event.waitUntil(
    worker.registration.showNotification(title, { body, tag, lang, icon: "/icon-192.png", data: path }),
  );
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openInApp(event.notification.data));
});

/** An open app moves there without reloading, so that what it plays goes on. */
async function openInApp(path: string): Promise<unknown> {
  const [tab] = await worker.clients.matchAll({ type: "window" });
  if (!tab) return worker.clients.openWindow(path);
  const { port1, port2 } = new MessageChannel();
  const hasMoved = new Promise((resolve) => {
    port1.onmessage = () => resolve(true);
    setTimeout(resolve, PATIENCE_MS, false);
  });
  tab.postMessage(path, [port2]);
  await tab.focus().catch(() => undefined);
  // The tab may show another of this server's pages, which does not answer.
  return (await hasMoved) || tab.navigate(path);
}

/** The previous build stays: a tab that is still open may ask for one of its screens. */
async function dropOldShells(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(SHELL_PREFIX) && name !== SHELL);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}

async function storedOrFetched(request: Request, cacheName?: string): Promise<Response> {
  return (await caches.match(request, { cacheName, ignoreVary: true })) ?? fetch(request);
}

/** The server's page whenever it answers, so that a reload always brings an update. */
async function newestPage(request: Request): Promise<Response> {
  const fetched = fetch(request);
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetched.catch(() => undefined), timeout]);
  if (response && response.status < 500) return response;
  return (await caches.match("/", { cacheName: SHELL, ignoreVary: true })) ?? fetched;
}
