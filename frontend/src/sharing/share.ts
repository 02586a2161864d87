import type { components } from "../api/schema";

export type Share = components["schemas"]["Share"];

export const withheldCount = ({ withheld }: Share) =>
  Object.values(withheld).reduce((sum, count) => sum + count, 0);
