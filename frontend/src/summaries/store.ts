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

async function receive(id: number, answer: Promise<State>): Promise<void> {
  const state = await answer;
  latest.value = [{ id, state }, ...latest.value.filter((each) => each.id !== id)].slice(0, KEPT);
}

export const loadSummary = (id: number) => receive(id, dataOf(api.GET(PATH, of(id)))).catch(ignoreApiError);

export const askForSummary = (id: number) =>
  receive(id, dataOf(api.POST(PATH, of(id)))).then(() => timesAsked.value++, showFailure);

export const callOffSummary = (id: number) =>
  api.DELETE(`${PATH}/request`, of(id)).then(() => loadSummary(id), showFailure);

export const removeSummary = (id: number) =>
  api.DELETE(PATH, of(id)).then(() => loadSummary(id), showFailure);
