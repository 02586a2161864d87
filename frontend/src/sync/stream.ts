import { hasLocks } from "../lib/locks";

/**
 * The server's events, over one connection for all tabs: browsers allow a site six connections, so
 * a stream in each tab would freeze the seventh. The tab last looked at listens, and tells the rest.
 */

interface Relayed {
  name: string;
  data: unknown;
  id: string;
}

interface Listener {
  names: string[];
  onEvent(name: string, data: unknown): void;
  /** Resolves when it is worth connecting again. */
  onBreak(): Promise<void>;
}

/** Listens until `stop` aborts. */
export function listen(listener: Listener, stop: AbortSignal): void {
  const tabs = new BroadcastChannel("leafpost:events");
  let lastId = "";
  let turn = new AbortController();
  let isListening = false;

  function deliver({ name, data, id }: Relayed): void {
    // Whatever happened between the page's first requests and its first event was told to no one.
    if (!lastId && id) listener.onEvent("reset", {});
    lastId = id || lastId;
    listener.onEvent(name, data);
  }

  function connectOnce(until: AbortSignal): Promise<void> {
    const source = new EventSource(`/api/events${lastId && `?last_event_id=${encodeURIComponent(lastId)}`}`);
    for (const name of listener.names) {
      source.addEventListener(name, ({ data, lastEventId }) => {
        const event = { name, data: JSON.parse(data), id: lastEventId };
        if (hasLocks) tabs.postMessage(event);
        deliver(event);
      });
    }
    return new Promise((resolve) => {
      const close = () => {
        source.close();
        resolve();
      };
      source.onerror = close;
      until.onabort = close;
    });
  }

  async function stayConnected(until: AbortSignal): Promise<void> {
    isListening = true;
    while (!until.aborted) {
      if (navigator.onLine) await connectOnce(until);
      if (!until.aborted) await listener.onBreak();
    }
  }

  function endTurn(): void {
    turn.abort();
    isListening = false;
  }

  function takeTurn(steal: boolean): void {
    endTurn();
    turn = new AbortController();
    const { signal } = turn;
    if (!hasLocks) {
      if (!document.hidden) void stayConnected(signal);
      return;
    }
    navigator.locks
      .request("leafpost:events", steal ? { steal } : { signal }, () => stayConnected(signal))
      // Another tab stole the lock: wait in line for it to close.
      .catch(() => signal.aborted || takeTurn(false));
  }

  tabs.onmessage = ({ data }: MessageEvent<Relayed>) => deliver(data);
  const options = { signal: stop };
  document.addEventListener(
    "visibilitychange",
    () => {
      // A phone may freeze a hidden tab that holds the lock, so the visible one takes it.
      if (!hasLocks || (!document.hidden && !isListening)) takeTurn(true);
    },
    options,
  );
  // A connection can outlive the network without noticing.
  window.addEventListener("online", () => takeTurn(!document.hidden), options);
  stop.addEventListener("abort", () => {
    endTurn();
    tabs.close();
  });
  takeTurn(!document.hidden);
}
