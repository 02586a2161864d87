const BUILD = {"version":"69de59fb9f4e","files":["/","/assets/ActionBadges-CbxYDIsU.js","/assets/AddPage-BPyIBRtr.js","/assets/AddressBox-D9jE0SBz.js","/assets/AppSettings-WqdHyRB7.js","/assets/ApplyDialog-DbZbyxPp.js","/assets/Copyable-B4-r1p9j.js","/assets/DigestSettings-LqnVDdDR.js","/assets/DropZone-Bd5g6i8T.js","/assets/Entrance-B-tfhVhl.js","/assets/FeedEditor-KlhLUnq9.js","/assets/FeedHealth-C7L9_9oM.js","/assets/FeedsPage-Dq1HT7Ll.js","/assets/FolderDialog-Cic65u3h.js","/assets/FolderSelect-mK66m_RR.js","/assets/FormSettings-Cs-aCsCc.js","/assets/HealthSettings-BjJkX3bj.js","/assets/HighlightsPage-DOQMFMCf.js","/assets/ImportPage-Djd69SzG.js","/assets/KeysHelp-nI3Tzbdi.js","/assets/LabelEditor-CwmaKgq5.js","/assets/NewPasswordField-CaQm-Erb.js","/assets/NewsletterSettings-DmjtV1QC.js","/assets/NotificationSettings-B7vdKtvi.js","/assets/Page-dDIvN9Ne.js","/assets/PdfPages-BX6qfwJt.js","/assets/Preview-BBwXTNV-.js","/assets/RuleEditor-Cze5_RQ9.js","/assets/RuleSettings-D83bpAh0.js","/assets/SearchDialog-rWrvflOb.js","/assets/SettingsPage-D02P9u0v.js","/assets/ShareDialog-DWkB7zHD.js","/assets/ShareSettings-09yaSyzs.js","/assets/SummaryCard-D9nxHvar.js","/assets/SummarySettings-B3iHJriW.js","/assets/TitleEditor-CXILAasm.js","/assets/Typography-BNIH7NAc.js","/assets/Unsubscribe-B1G-r9TS.js","/assets/UserSettings-CwcZRTqa.js","/assets/WaysIn-BuNm60cO.js","/assets/Welcome-Bf6uf8Zl.js","/assets/ban-BkGd9l8M.js","/assets/changes-COS-nVs-.js","/assets/choosing-BvonYWBl.js","/assets/fr-3RcoJzqk.js","/assets/index-Cp4gFZ7O.js","/assets/instrument-sans-latin-ext-wght-italic-CTF9u33F.woff2","/assets/instrument-sans-latin-ext-wght-normal-B5bTHO_g.woff2","/assets/instrument-sans-latin-wght-italic-BlcgWI5J.woff2","/assets/instrument-sans-latin-wght-normal-BbzFLZTg.woff2","/assets/key-round-CVvhnG0Z.js","/assets/literata-latin-ext-wght-italic-CC1SwlwQ.woff2","/assets/literata-latin-ext-wght-normal-BnEbWgdZ.woff2","/assets/literata-latin-wght-italic-Bm_GJfSc.woff2","/assets/literata-latin-wght-normal-DLxlUchJ.woff2","/assets/rolldown-runtime-P3Pd_6ND.js","/assets/share-Dtg43wEO.js","/assets/style-Cqtuinxg.css","/assets/useReloading-DsVYSw_o.js","/icon-192.png","/icon-maskable-512.png","/icon.svg","/manifest.webmanifest","/theme.js"]};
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
