import { lazy } from "../ui/lazy";
import { hasSummaries } from "./store";

const SummaryCard = lazy(async () => (await import("./SummaryCard")).SummaryCard);

export function Summary(props: { id: number; content: string }) {
  return hasSummaries() ? <SummaryCard {...props} /> : null;
}
