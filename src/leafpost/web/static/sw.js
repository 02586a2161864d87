const BUILD = {"version":"993373a99336","files":["/","/assets/ActionBadges-CisR-n46.js","/assets/AddPage-CrTxeVcd.js","/assets/AddressBox-B_TIDg4x.js","/assets/AppSettings-DRUu50zw.js","/assets/ApplyDialog-BxSVTMRL.js","/assets/Copyable-NxHlKFPS.js","/assets/DigestSettings-CBqQM6v0.js","/assets/DropZone--dHVaYcv.js","/assets/Entrance-Dezne_tP.js","/assets/FeedEditor-Se90DURS.js","/assets/FeedHealth-CXoioWTR.js","/assets/FeedsPage-CzI4vPIP.js","/assets/FolderDialog-Q4C6AKF_.js","/assets/FolderSelect-BmA7RmFt.js","/assets/FormSettings-CL7cUHg9.js","/assets/HealthSettings-DYv52GNY.js","/assets/HighlightsPage-DjRNu_Ac.js","/assets/ImportPage-zWQ5gTw8.js","/assets/KeysHelp-B-x7rv72.js","/assets/LabelEditor-DOTcVA4U.js","/assets/NewPasswordField-DcI3mueo.js","/assets/NewsletterSettings-DFAveG4m.js","/assets/NotificationSettings-BDMocahU.js","/assets/Page-DY_Lv1LA.js","/assets/PdfPages-Drsc0Glt.js","/assets/Preview-SXdl4pEj.js","/assets/RuleEditor-mWwlnd28.js","/assets/RuleSettings-DxB55LJI.js","/assets/SearchDialog-DauQFeP7.js","/assets/SettingsPage-DHcTnkiA.js","/assets/ShareDialog-CM4g8Yy1.js","/assets/ShareSettings-C9Kl3Rt_.js","/assets/SummaryCard-DZyv1-xy.js","/assets/SummarySettings-DAbUry4T.js","/assets/TitleEditor-CNDp9XUA.js","/assets/Typography-FSc69FUQ.js","/assets/Unsubscribe-20YXwjWq.js","/assets/UserSettings-biXxXAPT.js","/assets/WaysIn-D0nKLhyZ.js","/assets/Welcome-ibnGyJ0j.js","/assets/ban-BL2DbdNO.js","/assets/changes-BtzTMc5g.js","/assets/choosing-Cxy8t3RY.js","/assets/fr-Dw100Wk_.js","/assets/index-YdbfJAZz.js","/assets/instrument-sans-latin-ext-wght-italic-CTF9u33F.woff2","/assets/instrument-sans-latin-ext-wght-normal-B5bTHO_g.woff2","/assets/instrument-sans-latin-wght-italic-BlcgWI5J.woff2","/assets/instrument-sans-latin-wght-normal-BbzFLZTg.woff2","/assets/key-round-DKPUFV7E.js","/assets/literata-latin-ext-wght-italic-CC1SwlwQ.woff2","/assets/literata-latin-ext-wght-normal-BnEbWgdZ.woff2","/assets/literata-latin-wght-italic-Bm_GJfSc.woff2","/assets/literata-latin-wght-normal-DLxlUchJ.woff2","/assets/rolldown-runtime-P3Pd_6ND.js","/assets/share-Dtg43wEO.js","/assets/style-Cqtuinxg.css","/assets/useReloading-C9jjEV0d.js","/icon-192.png","/icon-maskable-512.png","/icon.svg","/manifest.webmanifest","/theme.js"]};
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
worker.addEventListener("push", (event) => {
	if (!event.data) return;
	const { title, body, path, tag, lang } = event.data.json();
	// A message that comes twice has the same tag, and so shows once.
	event.waitUntil(worker.registration.showNotification(title, {
		body,
		tag,
		lang,
		icon: "/icon-192.png",
		data: path
	}));
});
worker.addEventListener("notificationclick", (event) => {
	event.notification.close();
	event.waitUntil(openInApp(event.notification.data));
});
/** An open app moves there without reloading, so that what it plays goes on. */
async function openInApp(path) {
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
	return await hasMoved || tab.navigate(path);
}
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
