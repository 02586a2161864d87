import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Contact = Schemas["Contact"];
export type InstanceHealth = Schemas["InstanceHealth"];
export type ListedUser = Schemas["ListedUser"];
export type Process = Schemas["Process"];
export type Queue = Schemas["Queue"];
export type StandingChange = Schemas["StandingChange"];
