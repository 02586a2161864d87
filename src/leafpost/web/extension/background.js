import { call } from "./server.js";

const LARGEST_PAGE = 10 * 1024 * 1024;

// Runs in the page. What was typed into its forms, and its scripts, stay behind.
function capture() {
  if (!document.contentType.includes("html")) return null;
  const copy = document.documentElement.cloneNode(true);
  for (const element of copy.querySelectorAll(
    'script:not([type="application/ld+json"]), style, input, textarea',
  )) {
    element.remove();
  }
  return `<!doctype html>${copy.outerHTML}`;
}

async function pageOf(tab) {
  // A PDF or a page that extensions may not read is fetched by the server instead.
  const results = await chrome.scripting
    .executeScript({ target: { tabId: tab.id }, func: capture })
    .catch(() => []);
  const html = results[0]?.result;
  return { url: tab.url, html: html && new Blob([html]).size <= LARGEST_PAGE ? html : null };
}

async function save(tab, link) {
  const show = (text, color, title) =>
    Promise.all([
      chrome.action.setBadgeText({ tabId: tab.id, text }),
      chrome.action.setBadgeBackgroundColor({ tabId: tab.id, color }),
      chrome.action.setTitle({ tabId: tab.id, title }),
    ]);
  const server = await chrome.storage.local.get(["address", "token"]);
  if (!server.token) return chrome.runtime.openOptionsPage();
  await show("…", "#6b675e", "Saving");
  try {
    await call(server, "POST", "/api/articles", link ? { url: link } : await pageOf(tab));
    await show("✓", "#3a6547", "Saved to Leafpost");
  } catch (error) {
    await show("!", "#a23b2a", `Not saved: ${error.message}`);
    if (error.status === 401) {
      await chrome.storage.local.remove("token");
      await chrome.runtime.openOptionsPage();
    }
  }
}

chrome.action.onClicked.addListener((tab) => save(tab));
chrome.contextMenus.onClicked.addListener((clicked, tab) => save(tab, clicked.linkUrl));
chrome.runtime.onInstalled.addListener(({ reason }) => {
  chrome.contextMenus.create({ id: "save", title: "Save to Leafpost", contexts: ["page", "link"] });
  if (reason === "install") chrome.runtime.openOptionsPage();
});
