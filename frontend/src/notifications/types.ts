import type { components } from "../api/schema";

export type Destination = components["schemas"]["Destination"];
export type TypedKind = components["schemas"]["NewDestination"]["kind"];
