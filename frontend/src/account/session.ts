import { batch, effect, signal, untracked } from "@preact/signals";
import { api, dataOf, setCsrfToken } from "../api/client";
import { isSessionLost } from "../api/connection";
import { hasCode, ignoreApiError } from "../api/errors";
import type { Instance, SignedIn, User } from "../api/types";
import { followDevice } from "../digests/device";
import { loadJobs } from "../imports/jobs";
import { Shelf } from "../lib/storage";
import { pause } from "../lib/timing";
import { loadCounts } from "../library/counts";
import { loadFeeds } from "../library/feeds";
import { loadLabels } from "../library/labels";
import { forgetLists } from "../list/saved";
import { endPush, renewPush } from "../notifications/push";
import { wipeCopy } from "../offline/copy";
import { keepOfflineCopy, restoreLibrary } from "../offline/download";
import { stopPlaying } from "../player/playback";
import { loadModules } from "../preferences/modules";
import { loadSavedSearches } from "../search/saved";
import { startLiveUpdates } from "../sync/live";
import { clearQueue, drain } from "../sync/queue";
import { closeOverlay } from "../ui/overlay";

const PATIENCE_MS = 4000;

export const phase = signal<"starting" | "unreachable" | "signed-out" | "signed-in">("starting");
export const instance = signal<Instance>();

/** Whose queue and offline copy this browser holds. It stays when a session merely expires. */
const owner = new Shelf<User>(localStorage, "account");
export const user = signal(owner.get());

/** Only the server can end a session, so a sign-out made offline is completed on the next contact. */
const isSignOutOwed = new Shelf<boolean>(localStorage, "sign-out");

const isSame = (a?: User, b?: User) => a?.id === b?.id && a?.username === b?.username;
let stopSyncing: (() => void)[] = [];
let hasShownLibrary = false;

export async function start(): Promise<void> {
  try {
    if (isSignOutOwed.get()) await endSession();
    // With an offline copy at hand, a server that hangs is not waited for.
    const signal = user.value && AbortSignal.timeout(PATIENCE_MS);
    instance.value = await dataOf(api.GET("/api/instance", { signal }));
    if (instance.value.user) await enter(instance.value.user, { isNewSignIn: false });
    else await suspend();
  } catch (error) {
    ignoreApiError(error);
    if (isSessionLost.value) await suspend();
    else if (user.value && (await restoreLibrary())) showLibrary();
    else phase.value = "unreachable";
  }
}

/** Call with the answer to signing in or creating an account. */
export async function signedIn(answer: SignedIn): Promise<void> {
  setCsrfToken(answer.csrf_token);
  await enter(answer.user, { isNewSignIn: true });
  if (instance.value) instance.value = { ...instance.value, needs_setup: false };
}

async function enter(account: User, how: { isNewSignIn: boolean }): Promise<void> {
  if (!isSame(account, owner.get())) {
    await wipe();
    // This tab's memory still holds the other account's articles.
    if (hasShownLibrary) return location.replace("/");
  }
  setUser(account);
  isSessionLost.value = false;
  // The offline copy comes first, so that what the server says replaces it.
  if (!hasShownLibrary) await restoreLibrary();
  await Promise.all([
    loadFeeds(),
    loadLabels(),
    loadSavedSearches(),
    loadCounts(),
    loadModules(),
    loadJobs(),
  ]);
  if (account.email) void followDevice();
  showLibrary();
  // If this fails, the settings show this browser as not notified.
  renewPush(how).catch(() => undefined);
}

export function setUser(account: User): void {
  owner.set(account);
  user.value = account;
}

function showLibrary(): void {
  if (phase.value === "signed-in") return;
  hasShownLibrary = true;
  phase.value = "signed-in";
  stopSyncing = [startLiveUpdates(), keepOfflineCopy()];
}

function stopEverything(): void {
  for (const stop of stopSyncing.splice(0)) stop();
  stopPlaying();
  closeOverlay();
}

/** Asks for the password at the same address. The queue waits; the articles do not stay on disk. */
async function suspend(): Promise<void> {
  batch(() => {
    isSessionLost.value = true;
    phase.value = "signed-out";
  });
  stopEverything();
  await wipeCopy();
}

async function wipe(): Promise<void> {
  stopEverything();
  clearQueue();
  forgetLists();
  await Promise.all([wipeCopy(), Promise.race([endPush(), pause(PATIENCE_MS)])]);
  owner.remove();
}

async function endSession(): Promise<void> {
  await api.POST("/api/auth/logout").catch((error: unknown) => {
    if (!hasCode(error, "UNAUTHENTICATED")) throw error;
  });
  isSignOutOwed.remove();
}

export async function signOut({ everywhere = false } = {}): Promise<void> {
  await Promise.race([drain(), pause(PATIENCE_MS)]);
  if (everywhere) await api.POST("/api/auth/logout-all");
  stopEverything();
  if (!everywhere) {
    isSignOutOwed.set(true);
    await endSession().catch(ignoreApiError);
  }
  await wipe();
  location.replace("/");
}

effect(() => {
  if (isSessionLost.value && phase.peek() === "signed-in") void untracked(suspend);
});

// Another tab signed out, or signed in as someone else.
owner.watch(() => {
  if (isSame(owner.get(), user.value)) return;
  if (!hasShownLibrary) return location.reload();
  stopEverything();
  forgetLists();
  void wipeCopy().then(() => location.replace("/"));
});
