const BUILD = {"version":"90b1d947488c","files":["/","/assets/ActionBadges-D43EO8yM.js","/assets/AddPage-ESu5md4y.js","/assets/AddressBox-Cqu2785X.js","/assets/AppSettings-DQx-v9iv.js","/assets/ApplyDialog-CgsG24zd.js","/assets/Copyable-DYmmgyi0.js","/assets/DigestSettings-B24AG0Bp.js","/assets/DropZone-EbUyud_q.js","/assets/Entrance-DqRQM9wd.js","/assets/FeedEditor-A8vbQt1D.js","/assets/FeedHealth-D-2M_Rqw.js","/assets/FeedsPage-Bn0TVVIr.js","/assets/FolderDialog-CgFdd8AE.js","/assets/FolderSelect-e-PCqa6f.js","/assets/FormSettings-BE0Zg96R.js","/assets/HealthSettings-C5hmgg8M.js","/assets/HighlightsPage-DZ1CJbRj.js","/assets/ImportPage-CN7_2wx7.js","/assets/KeysHelp-CtGkABut.js","/assets/LabelEditor-Brina_V4.js","/assets/NewPasswordField-BLx0tYAJ.js","/assets/NewsletterSettings-DEOeszmg.js","/assets/NotificationSettings-BWA4HU5V.js","/assets/Page-CHuo43YZ.js","/assets/PdfPages-CrKzXt4W.js","/assets/Preview-BB76hD1E.js","/assets/RuleEditor-rt4nvjmG.js","/assets/RuleSettings-C3wZWaVo.js","/assets/SearchDialog-B5NbcHF4.js","/assets/SettingsPage-B-Vy9ALr.js","/assets/ShareDialog-HJuUVasn.js","/assets/ShareSettings-aJKklP95.js","/assets/SummaryCard-CdpCXToE.js","/assets/SummarySettings-Bin3_04T.js","/assets/TitleEditor-DWVnZYrd.js","/assets/Typography-BpmU7tFk.js","/assets/Unsubscribe-DD2WPpa7.js","/assets/UserSettings-D7SdT-of.js","/assets/WaysIn-BHk3pao2.js","/assets/Welcome-CU_zTthj.js","/assets/ban-C9apyh6v.js","/assets/changes-Dmmy3J6K.js","/assets/choosing-CeylOcqa.js","/assets/fr-B-pav6yq.js","/assets/index-Budv2hcf.js","/assets/instrument-sans-latin-ext-wght-italic-CTF9u33F.woff2","/assets/instrument-sans-latin-ext-wght-normal-B5bTHO_g.woff2","/assets/instrument-sans-latin-wght-italic-BlcgWI5J.woff2","/assets/instrument-sans-latin-wght-normal-BbzFLZTg.woff2","/assets/key-round-DZoKSH_j.js","/assets/literata-latin-ext-wght-italic-CC1SwlwQ.woff2","/assets/literata-latin-ext-wght-normal-BnEbWgdZ.woff2","/assets/literata-latin-wght-italic-Bm_GJfSc.woff2","/assets/literata-latin-wght-normal-DLxlUchJ.woff2","/assets/rolldown-runtime-P3Pd_6ND.js","/assets/share-Dtg43wEO.js","/assets/style-Cqtuinxg.css","/assets/useReloading-Ss8w9QVv.js","/icon-192.png","/icon-maskable-512.png","/icon.svg","/manifest.webmanifest","/theme.js"]};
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
