import { showOverlayFrom } from "../ui/overlay";
import type { RuleEditorProps } from "./RuleEditor";
import type { Rule } from "./types";

export const showRuleEditor = (props: RuleEditorProps) =>
  showOverlayFrom(import("./RuleEditor"), ({ RuleEditor }) => <RuleEditor {...props} />);

export const showApplyDialog = (rule: Rule) =>
  showOverlayFrom(import("./ApplyDialog"), ({ ApplyDialog }) => <ApplyDialog rule={rule} />);
