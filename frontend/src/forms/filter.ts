import type { Submission } from "../api/types";
import { place } from "../lib/router";

export const STATES = ["sent", "waiting", "refused"] as const satisfies Submission["status"][];

/** Named as in the API's query, and in the screen's own address. */
export interface Filter {
  form?: string;
  status?: Submission["status"];
  before_id?: number;
}

export function currentFilter(): Filter {
  const { params } = place.value;
  return {
    form: params.get("form") || undefined,
    status: STATES.find((state) => state === params.get("status")),
    before_id: Number(params.get("before_id")) || undefined,
  };
}

export function withFilter(path: string, filter: Filter): string {
  const given = Object.entries(filter).filter(([, value]) => value);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const hrefOf = (filter: Filter) => withFilter("/settings/forms", filter);
