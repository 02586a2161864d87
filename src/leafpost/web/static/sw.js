const BUILD = {"version":"8a6406f88a6b","files":["/","/assets/AddPage-C3uFU176.js","/assets/AddressBox-hOpysPXP.js","/assets/AppSettings-Ce37U-YO.js","/assets/Copyable-BSbwt5Lg.js","/assets/DropZone-BTDcZW7N.js","/assets/Entrance-B1vQBBHy.js","/assets/FeedEditor-DCyoLk3z.js","/assets/FeedHealth-FFebrYxW.js","/assets/FeedsPage-HV1KKCLE.js","/assets/FolderDialog-D57delKL.js","/assets/FolderSelect-DkOdQcti.js","/assets/FormSettings-DqhiyrU0.js","/assets/HighlightsPage-C6n0FhTk.js","/assets/ImportPage-axvOzYn0.js","/assets/KeysHelp-3K7-oL-j.js","/assets/LabelEditor-DuV0q0QM.js","/assets/NewPasswordField-CxXnTxen.js","/assets/Page-CHyY2PPw.js","/assets/PdfPages-5gGth1Ld.js","/assets/SettingsPage-pZBm2k0U.js","/assets/TitleEditor-Cp0o6DOM.js","/assets/Typography-D3v5IV6Y.js","/assets/WaysIn-wv7A2d_B.js","/assets/Welcome-D6rfWu1J.js","/assets/fr-B6k5aa02.js","/assets/index-RLCR0bhc.js","/assets/instrument-sans-latin-ext-wght-italic-CTF9u33F.woff2","/assets/instrument-sans-latin-ext-wght-normal-B5bTHO_g.woff2","/assets/instrument-sans-latin-wght-italic-BlcgWI5J.woff2","/assets/instrument-sans-latin-wght-normal-BbzFLZTg.woff2","/assets/literata-latin-ext-wght-italic-CC1SwlwQ.woff2","/assets/literata-latin-ext-wght-normal-BnEbWgdZ.woff2","/assets/literata-latin-wght-italic-Bm_GJfSc.woff2","/assets/literata-latin-wght-normal-DLxlUchJ.woff2","/assets/style-CeqVJI2R.css","/icon-192.png","/icon-maskable-512.png","/icon.svg","/manifest.webmanifest","/theme.js"]};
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
