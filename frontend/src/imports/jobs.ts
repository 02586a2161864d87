import { computed, signal } from "@preact/signals";
import { api, dataOf } from "../api/client";
import type { Job } from "../api/types";
import { t } from "../i18n";
import { navigate } from "../lib/router";
import { showFailure, showToast } from "../ui/toasts";

const IN_BACKGROUND = { Prefer: "respond-async" };

/** Newest first. */
export const jobs = signal<Job[]>([]);

export const isRunning = (job: Job) => job.status === "running";
export const isImport = (job: Job) => job.kind.includes("import");
export const runningJobs = computed(() => jobs.value.filter(isRunning));
export const isRefreshing = computed(() => runningJobs.value.some((job) => job.kind === "refresh-all"));

export function receiveJob(job: Job): void {
  const known = jobs.value.find(({ id }) => id === job.id);
  // The answer that starts a job can arrive after the events that follow it.
  if (known && (!isRunning(known) || (isRunning(job) && known.done > job.done))) return;
  jobs.value = [job, ...jobs.value.filter((other) => other !== known)].sort((a, b) => b.id - a.id);
}

export function followImport(job: Job): void {
  receiveJob(job);
  navigate(`/imports/${job.id}`);
}

export async function loadJobs(): Promise<void> {
  for (const job of await dataOf(api.GET("/api/jobs"))) receiveJob(job);
}

export async function refreshAll(): Promise<void> {
  if (isRefreshing.value) return;
  try {
    const job = (await dataOf(api.POST("/api/feeds/refresh", { headers: IN_BACKGROUND }))) as Job;
    receiveJob(job);
    showToast(t().jobs.refreshStarted);
  } catch (error) {
    showFailure(error);
  }
}
