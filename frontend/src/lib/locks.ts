/** Browsers give locks, service workers and caches only to HTTPS and localhost. */
export const hasLocks = "locks" in navigator;

/** Runs `work` in one tab at a time. Without locks it just runs, so it must be safe to repeat. */
export async function exclusively(name: string, work: () => Promise<void>): Promise<void> {
  await (hasLocks ? navigator.locks.request(`leafpost:${name}`, work) : work());
}
