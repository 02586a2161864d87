const BUILD = {"version":"393770093c63","files":["/","/assets/AddPage-B34gdDts.js","/assets/AddressBox-CvKpSO1y.js","/assets/AppSettings-DAU0rRuz.js","/assets/DropZone-Dgz9GPaE.js","/assets/Entrance-DaAfg_TN.js","/assets/FeedEditor-DGXWYEgx.js","/assets/FeedHealth-Dw0QwwO4.js","/assets/FeedsPage-D76TWOfZ.js","/assets/FolderDialog-CHzkW3sA.js","/assets/FolderSelect-CGwoJiZk.js","/assets/HighlightsPage-CD1pV9dE.js","/assets/ImportPage-3si3gAGe.js","/assets/KeysHelp-DOC4uVtx.js","/assets/LabelEditor-CQVvO7WM.js","/assets/NewPasswordField-Cv5gxi7x.js","/assets/Page-Be8OuIfN.js","/assets/PdfPages-Catehk-d.js","/assets/SettingsPage-B4OC8tlx.js","/assets/TitleEditor-DEwjxAxb.js","/assets/Typography-Di0rH2Yq.js","/assets/WaysIn-BukwyNJp.js","/assets/Welcome-lUU9Knms.js","/assets/fr-D0aq4ntB.js","/assets/index-C-Psoson.js","/assets/instrument-sans-latin-ext-wght-italic-CTF9u33F.woff2","/assets/instrument-sans-latin-ext-wght-normal-B5bTHO_g.woff2","/assets/instrument-sans-latin-wght-italic-BlcgWI5J.woff2","/assets/instrument-sans-latin-wght-normal-BbzFLZTg.woff2","/assets/literata-latin-ext-wght-italic-CC1SwlwQ.woff2","/assets/literata-latin-ext-wght-normal-BnEbWgdZ.woff2","/assets/literata-latin-wght-italic-Bm_GJfSc.woff2","/assets/literata-latin-wght-normal-DLxlUchJ.woff2","/assets/style-9UrvLj4N.css","/icon-192.png","/icon-maskable-512.png","/icon.svg","/manifest.webmanifest","/theme.js"]};
const worker = self;
const SHELL_PREFIX = "leafpost-shell-";
const SHELL = SHELL_PREFIX + BUILD.version;
const PATIENCE_MS = 3e3;
worker.addEventListener("install", (event) => {
	event.waitUntil(caches.open(SHELL).then((cache) => cache.addAll(BUILD.files)).then(() => worker.skipWaiting()));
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
/** The previous build stays: a tab that is still open may ask for one of its screens. */
async function dropOldShells() {
	const older = (await caches.keys()).filter((name) => name.startsWith(SHELL_PREFIX) && name !== SHELL);
	await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}
async function storedOrFetched(request, cacheName) {
	return await caches.match(request, {
		cacheName,
		ignoreVary: true
	}) ?? fetch(request);
}
/** The server's page whenever it answers, so that a reload always brings an update. */
async function newestPage(request) {
	const fetched = fetch(request);
	const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
	const response = await Promise.race([fetched.catch(() => undefined), timeout]);
	if (response && response.status < 500) return response;
	return await caches.match("/", {
		cacheName: SHELL,
		ignoreVary: true
	}) ?? fetched;
}
