import { api, dataOf } from "../api/client";
import { Shelf } from "../lib/storage";

/** Set while this browser is meant to get its account's notifications. */
const registered = new Shelf<{ name: string; endpoint: string }>(localStorage, "push");

export const pageLanguage = () => (document.documentElement.lang === "fr" ? "fr" : "en");

async function subscribe(): Promise<PushSubscription> {
  const { public_key } = await dataOf(api.GET("/api/notifications/push-key"));
  const { pushManager } = await navigator.serviceWorker.ready;
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: public_key });
}

async function register(name: string, subscription: PushSubscription): Promise<void> {
  const { endpoint } = subscription;
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await api.PUT("/api/notifications/browser", {
    body: { name, endpoint, keys: { p256dh, auth }, language: pageLanguage() },
  });
  registered.set({ name, endpoint });
}

export async function startPush(name: string): Promise<void> {
  // What the browser still holds may be a subscription that its push service has dropped.
  await unsubscribe();
  await register(name, await subscribe());
}

/** The server's record ends with each sign-in, and a browser may replace its subscription at any time. */
export async function renewPush({ isNewSignIn }: { isNewSignIn: boolean }): Promise<void> {
  const before = registered.get();
  if (!before || Notification.permission !== "granted") return;
  const { pushManager } = await navigator.serviceWorker.ready;
  const subscription = (await pushManager.getSubscription()) ?? (await subscribe());
  if (isNewSignIn || subscription.endpoint !== before.endpoint) await register(before.name, subscription);
}

/** Works offline too, when the server cannot be told. */
export async function endPush(): Promise<void> {
  if (!registered.get()) return;
  registered.remove();
  await unsubscribe().catch(() => undefined);
}

async function unsubscribe(): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  for (const shown of (await registration?.getNotifications()) ?? []) shown.close();
  await (await registration?.pushManager.getSubscription())?.unsubscribe();
}
