import { effect, untracked } from "@preact/signals";
import { api, dataOf } from "../api/client";
import { isReachable, isSessionLost } from "../api/connection";
import { ignoreApiError } from "../api/errors";
import type { ServerEvents } from "../api/types";
import { highlightsEdition } from "../highlights/store";
import { isImport, loadJobs, receiveJob, runningJobs } from "../imports/jobs";
import { coalesced, pause } from "../lib/timing";
import { articleOf, expireArticles, isKnown, receiveMarks } from "../library/articles";
import { reloadArticle } from "../library/contents";
import { loadCounts, receiveCounts, tally } from "../library/counts";
import { loadFeeds } from "../library/feeds";
import { loadLabels } from "../library/labels";
import { currentList } from "../list/current";
import { refreshCopyForSaved, refreshCopySoon } from "../offline/download";
import { checkForUpdate } from "../offline/updates";
import { loadModules, receiveModule } from "../preferences/modules";
import { rulesEdition } from "../rules/store";
import { loadSavedSearches, savedSearches } from "../search/saved";
import { drain } from "./queue";
import { listen } from "./stream";

const PROBE_MS = 3000;
const RECONNECT_MS = 1000;
const JOB_SILENCE_MS = 2000;

const reloadFeeds = coalesced(() => loadFeeds().catch(ignoreApiError), 800);
const reloadLabels = coalesced(() => loadLabels().catch(ignoreApiError), 200);
const reloadSearches = coalesced(() => loadSavedSearches().catch(ignoreApiError), 200);
const reloadHighlights = coalesced(() => highlightsEdition.value++, 1000);
const lookForArrivals = coalesced(() => currentList.peek()?.countArrivals(), 400);

function articlesChanged(): void {
  expireArticles();
  reloadHighlights();
  lookForArrivals();
  refreshCopySoon();
}

/** A saved search goes with the feed, folder or label that it looks in. */
function labelsChanged(): void {
  reloadLabels();
  if (savedSearches.peek().some(({ label_id }) => label_id)) reloadSearches();
}

/** Brings everything up to date, when events may have been missed. */
function catchUp(): void {
  void drain().then(() => {
    Promise.all([
      loadFeeds(),
      loadLabels(),
      loadSavedSearches(),
      loadCounts(),
      loadModules(),
      loadJobs(),
    ]).catch(ignoreApiError);
    articlesChanged();
    currentList.peek()?.reconnect();
  });
}

const handlers: { [Name in keyof ServerEvents]: (data: ServerEvents[Name]) => void } = {
  ready: checkForUpdate,
  reset: catchUp,
  counts(counts) {
    if (counts.saved !== tally.peek().saved && !runningJobs.peek().some(isImport)) {
      lookForArrivals();
      refreshCopyForSaved();
    }
    receiveCounts(counts);
  },
  "article.updated"({ id }) {
    reloadHighlights();
    if (!isKnown(id)) return;
    void reloadArticle(id);
    if (articleOf(id)?.is_saved) refreshCopyForSaved();
  },
  "labels.changed": labelsChanged,
  "articles.added"() {
    lookForArrivals();
    refreshCopySoon();
  },
  "articles.marked": ({ articles }) => receiveMarks(articles),
  "articles.changed": articlesChanged,
  "feeds.changed"() {
    reloadFeeds();
    reloadSearches();
  },
  "rules.changed": () => rulesEdition.value++,
  "searches.changed": reloadSearches,
  "job.progress": ({ job }) => receiveJob(job),
  "module.changed": ({ module }) => receiveModule(module),
};

/** Learns whether the server is there, and whether it still knows us. */
async function probe(): Promise<void> {
  const instance = await dataOf(api.GET("/api/instance")).catch(ignoreApiError);
  if (instance && !instance.user) isSessionLost.value = true;
}

/** Keeps this tab in step with the server. Returns a function that stops. */
export function startLiveUpdates(): () => void {
  const running = new AbortController();
  listen(
    {
      names: Object.keys(handlers),
      onEvent: (name, data) => handlers[name as keyof ServerEvents](data as never),
      async onBreak() {
        await pause(RECONNECT_MS);
        await probe();
        while (!isReachable.peek() && !running.signal.aborted) {
          await pause(RECONNECT_MS);
        }
      },
    },
    running.signal,
  );
  window.addEventListener("online", probe, running);
  window.addEventListener("offline", probe, running);

  let isBehind = false;
  const stopWatching = effect(() => {
    if (!isReachable.value) {
      isBehind = true;
      const timer = setInterval(probe, PROBE_MS);
      return () => clearInterval(timer);
    }
    untracked(isBehind ? catchUp : drain);
    isBehind = false;
  });

  // The server leaves out steps that follow one another closely, so a pause may hide the latest.
  const stopAsking = effect(() => {
    if (runningJobs.value.length === 0) return;
    const timer = setTimeout(() => loadJobs().catch(ignoreApiError), JOB_SILENCE_MS);
    return () => clearTimeout(timer);
  });

  return () => {
    running.abort();
    stopAsking();
    stopWatching();
  };
}
