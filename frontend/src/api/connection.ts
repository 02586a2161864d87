import { signal } from "@preact/signals";

/** False from a request that got no answer until one that does. */
export const isReachable = signal(true);

/** Set when the server no longer knows our session. */
export const isSessionLost = signal(false);
