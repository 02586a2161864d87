import { signal } from "@preact/signals";
import { instance } from "../account/session";
import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import type { components } from "../api/schema";
import { showFailure } from "../ui/toasts";

type State = components["schemas"]["SummaryState"];

const PATH = "/api/articles/{article_id}/summary";
const of = (id: number) => ({ params: { path: { article_id: id } } });

export const hasSummaries = () => instance.value?.has_summaries === true;

const KEPT = 20;
const latest = signal<{ id: number; state: State }[]>([]);
export const summaryStateOf = (id: number) => latest.value.find((each) => each.id === id)?.state;

/** Counts the times that the reader has asked, so that the card can come into view. */
export const timesAsked = signal(0);

function keep(id: number, state: State): void {
  latest.value = [{ id, state }, ...latest.value.filter((each) => each.id !== id)].slice(0, KEPT);
}

export async function loadSummary(id: number): Promise<void> {
  const asked = timesAsked.peek();
  const state = await dataOf(api.GET(PATH, of(id))).catch(ignoreApiError);
  // An answer from before the reader asked would end the wait for their summary.
  if (asked !== timesAsked.peek()) return loadSummary(id);
  if (state) keep(id, state);
}

export const askForSummary = (id: number) =>
  dataOf(api.POST(PATH, of(id))).then((state) => {
    keep(id, state);
    timesAsked.value++;
  }, showFailure);

export const callOffSummary = (id: number) =>
  api.DELETE(`${PATH}/request`, of(id)).then(() => loadSummary(id), showFailure);

export const removeSummary = (id: number) =>
  api.DELETE(PATH, of(id)).then(() => loadSummary(id), showFailure);
