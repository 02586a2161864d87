import type { Match } from "../api/types";

export function Marked({ parts }: { parts: Exclude<Match, { reason: unknown }>["snippet"] }) {
  return <>{parts.map(({ text, is_match }, index) => (is_match ? <mark key={index}>{text}</mark> : text))}</>;
}
