import { signal } from "@preact/signals";
import { isSessionLost } from "../api/connection";
import { ApiError } from "../api/errors";
import { exclusively } from "../lib/locks";
import { Shelf } from "../lib/storage";
import { coalesced } from "../lib/timing";
import { showFailure } from "../ui/toasts";

/**
 * The replay queue. Small writes go through it online and offline alike: each is stored at once,
 * sent in order, and removed only when the server has answered it.
 */

interface Entry {
  kind: string;
  payload: unknown;
}

interface Waiter {
  resolve(result: unknown): void;
  rollBack?(): void;
}

export interface Ticket<Result> {
  /** The server's answer; undefined if the action was refused or withdrawn, or another tab sent it. */
  answer: Promise<Result | undefined>;
  /** Takes the action back, if it has not left yet. */
  withdraw(): boolean;
}

const RETRY_MS = 5000;

// One key an action, so that tabs never overwrite each other's.
const entries = new Shelf<Entry>(localStorage, "queue:");
const senders = new Map<string, (payload: never) => Promise<unknown>>();
const waiters = new Map<string, Waiter>();
const tab = Math.random().toString(36).slice(2);
let lastStamp = 0;
let sending: string | undefined;
let draining: Promise<void> | undefined;

export const queueLength = signal(entries.keys().length);
entries.watch(recount);

function recount(): void {
  const keys = new Set(entries.keys());
  queueLength.value = keys.size;
  for (const key of waiters.keys()) if (!keys.has(key) && key !== sending) settle(key);
}

function settle(key: string, result?: unknown): void {
  waiters.get(key)?.resolve(result);
  waiters.delete(key);
}

function remove(key: string, result?: unknown): void {
  entries.remove(key);
  settle(key, result);
  recount();
}

/** Declares a kind of action. Sending it twice must be harmless: an answer can get lost. */
export function defineAction<Payload, Result>(kind: string, send: (payload: Payload) => Promise<Result>) {
  senders.set(kind, send);
  const waiting = () =>
    entries.keys().flatMap((key) => {
      const entry = entries.get(key);
      return entry?.kind === kind ? [{ key, payload: entry.payload as Payload }] : [];
    });

  return {
    /** Those not yet answered, oldest first, to lay over what the server says meanwhile. */
    pending: () => waiting().map(({ payload }) => payload),

    /** Drops the waiting actions that a newer one makes pointless. */
    supersede(matches: (payload: Payload) => boolean): void {
      for (const { key, payload } of waiting()) if (key !== sending && matches(payload)) remove(key);
    },

    enqueue(payload: Payload, rollBack?: () => void): Ticket<Result> {
      lastStamp = Math.max(Date.now(), lastStamp + 1);
      const key = `${lastStamp}-${tab}`;
      const answer = new Promise<unknown>((resolve) => waiters.set(key, { resolve, rollBack }));
      if (!entries.set({ kind, payload }, key)) {
        refuse(key, new ApiError(0, "BROWSER_FULL", "This browser has no room left to store the change."));
      }
      recount();
      void drain();
      return {
        answer: answer as Promise<Result | undefined>,
        withdraw() {
          const isWaiting = key !== sending && entries.get(key) !== undefined;
          if (isWaiting) remove(key);
          return isWaiting;
        },
      };
    },
  };
}

function refuse(key: string, error: unknown): void {
  waiters.get(key)?.rollBack?.();
  remove(key);
  showFailure(error);
}

const retryLater = coalesced(drain, RETRY_MS);

/** Sends what is waiting. Resolves when nothing is left, or nothing more can be sent for now. */
export function drain(): Promise<void> {
  draining ??= exclusively("queue", sendAll).finally(() => {
    draining = undefined;
    if (queueLength.value > 0) retryLater();
  });
  return draining;
}

async function sendAll(): Promise<void> {
  for (let key = entries.keys()[0]; key && !isSessionLost.peek(); key = entries.keys()[0]) {
    const entry = entries.get(key);
    const send = entry && senders.get(entry.kind);
    // A tab that runs a newer version wrote it, and will send it.
    if (!send) return;
    sending = key;
    try {
      remove(key, await send(entry.payload as never));
    } catch (error) {
      if (error instanceof ApiError && error.isPassing) return;
      // What it was about has gone in the meantime, which leaves nothing to tell.
      if (error instanceof ApiError && error.status === 404 && !waiters.get(key)?.rollBack) remove(key);
      else refuse(key, error);
    } finally {
      sending = undefined;
    }
  }
}

export function clearQueue(): void {
  entries.clear();
  recount();
}
