import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Condition = Schemas["Condition"];
export type Rule = Schemas["Rule"];
export type RuleDraft = Schemas["RuleDraft"];
export type RulePreview = Schemas["RulePreview"];
export type Scope = Schemas["RuleScope"];
