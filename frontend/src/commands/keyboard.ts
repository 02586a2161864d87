import { overlay } from "../ui/overlay";
import { commandGroups } from "./commands";

const SEQUENCE_MS = 1500;

export const PALETTE_KEY = /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K";

const TYPING = 'input:not([type="checkbox"], [type="radio"], [type="range"]), textarea, select';
const TAKES_SPACE = "button, input, summary, audio, video";

function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string | undefined {
  if (altKey) return undefined;
  if (ctrlKey || metaKey) return `Mod+${key}`;
  if (key === " ") return shiftKey ? undefined : "Space";
  if (key === "=") return "+";
  // Caps Lock must not turn "add" into "mark all as read".
  if (/^[a-z]$/i.test(key)) return shiftKey ? key.toUpperCase() : key.toLowerCase();
  return key;
}

/** Returns a function that stops listening. */
export function listenForKeys(): () => void {
  let prefix = { keys: "", at: 0 };

  function onKeyDown(event: KeyboardEvent): void {
    const name = nameOf(event);
    const target = event.target as Element;
    if (!name || name === "Shift" || event.defaultPrevented || overlay.value) return;
    if (!name.startsWith("Mod+") && target.matches(name === "Space" ? `${TYPING}, ${TAKES_SPACE}` : TYPING))
      return;

    const keys = (event.timeStamp - prefix.at < SEQUENCE_MS ? prefix.keys : "") + name;
    const commands = commandGroups().flatMap((group) => group.commands);
    const startsSequence = commands.some((command) => command.keys?.startsWith(`${keys} `));
    prefix = { keys: startsSequence ? `${keys} ` : "", at: event.timeStamp };

    const run = commands.find((command) => command.keys === keys)?.run;
    if (!run) return;
    event.preventDefault();
    run();
  }

  document.addEventListener("keydown", onKeyDown);
  return () => document.removeEventListener("keydown", onKeyDown);
}
