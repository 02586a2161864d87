import { showKeys, showPalette } from "../commands/dialogs";
import { PALETTE_KEY } from "../commands/keyboard";
import { t } from "../i18n";

export function NoArticle({ hasChoice }: { hasChoice: boolean }) {
  const { reader, keys } = t();
  return (
    <div class="no-article" data-has-choice={hasChoice}>
      <svg viewBox="0 0 64 64" aria-hidden="true">
        <path d="M49 14C30 14 17 21 17 35c0 7.5 5 12 12 12 14 0 20-13 20-33zM39 25 13 51M31 33v-7M26 38h9" />
      </svg>
      <p>{reader.choose}</p>
      <div class="no-article-keys keyboard-only">
        <span>
          <kbd>j</kbd> {keys.next}
        </span>
        <button type="button" onClick={showPalette}>
          <kbd>{PALETTE_KEY}</kbd> {keys.palette}
        </button>
        <button type="button" onClick={showKeys}>
          <kbd>?</kbd> {keys.title}
        </button>
      </div>
    </div>
  );
}
