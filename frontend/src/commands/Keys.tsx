import { t } from "../i18n";
import { PALETTE_KEY } from "./keyboard";

/** A command's keys as they are printed on a keyboard. */
export function Keys({ keys }: { keys: string }) {
  const { names } = t().keys;
  const special: Record<string, string> = { Space: names.space, Escape: names.escape, "Mod+k": PALETTE_KEY };
  return (
    <span class="keys">
      {keys.split(" ").map((key) => (
        <kbd key={key}>{special[key] ?? (/^[A-Z]$/.test(key) ? `${names.shift} ${key}` : key)}</kbd>
      ))}
    </span>
  );
}
