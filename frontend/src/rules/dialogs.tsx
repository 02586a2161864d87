import { showOverlayFrom } from "../ui/overlay";
import type { RuleEditorProps } from "./RuleEditor";

export const showRuleEditor = (props: RuleEditorProps) =>
  showOverlayFrom(import("./RuleEditor"), ({ RuleEditor }) => <RuleEditor {...props} />);
