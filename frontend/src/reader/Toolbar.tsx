import { ALargeSmall, ArrowLeft, ChevronDown, ChevronUp, ExternalLink, Link, Share, X } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { NEW_TAB } from "../lib/addresses";
import { isPhone } from "../lib/media";
import { MarkButtons } from "../library/MarkButtons";
import type { ArticleList } from "../list/article-list";
import { closeArticle, moveCursor, neighbourOf } from "../list/current";
import { IconButton } from "../ui/Button";
import { showOverlayFrom } from "../ui/overlay";
import { showToast } from "../ui/toasts";

export function Toolbar({ article, list }: { article?: Article; list: ArticleList }) {
  const { reader, keys } = t();
  const url = article?.url;
  const previous = (
    <IconButton
      icon={ChevronUp}
      label={keys.previous}
      shortcut="k"
      disabled={neighbourOf(list, -1) === undefined}
      onClick={() => moveCursor(-1, { open: true })}
    />
  );
  const next = (
    <IconButton
      icon={ChevronDown}
      label={keys.next}
      shortcut="j"
      disabled={list.isComplete.value && neighbourOf(list, 1) === undefined}
      onClick={() => moveCursor(1, { open: true })}
    />
  );

  return (
    <div class="reader-bar">
      {isPhone.value ? (
        <IconButton icon={ArrowLeft} label={reader.back} onClick={closeArticle} />
      ) : (
        <div class="reader-steps">
          <IconButton icon={X} label={keys.close} shortcut="Esc" onClick={closeArticle} />
          {previous}
          {next}
        </div>
      )}
      {article && <MarkButtons article={article} />}
      <IconButton
        icon={ALargeSmall}
        label={reader.typography}
        aria-haspopup="dialog"
        onClick={({ currentTarget }) =>
          showOverlayFrom(import("../preferences/Typography"), ({ TypographyPopover }) => (
            <TypographyPopover anchor={currentTarget} />
          ))
        }
      />
      {url && <ShareButton url={url} title={article.title} />}
      {url && (
        <a
          class="icon-button"
          href={url}
          aria-label={keys.original}
          title={`${keys.original} (v)`}
          {...NEW_TAB}
        >
          <ExternalLink />
        </a>
      )}
      {isPhone.value && next}
    </div>
  );
}

/** Browsers offer both ways only over HTTPS and on localhost. */
function ShareButton({ url, title }: { url: string; title: string }) {
  const { reader } = t();
  if (isPhone.value && "share" in navigator) {
    // It rejects when the sheet is dismissed.
    return (
      <IconButton
        icon={Share}
        label={reader.share}
        onClick={() => navigator.share({ url, title }).catch(() => {})}
      />
    );
  }
  if (!navigator.clipboard) return null;
  const copy = () =>
    navigator.clipboard.writeText(url).then(
      () => showToast(reader.copied),
      () => showToast(reader.notCopied, { isFailure: true }),
    );
  return <IconButton icon={Link} label={reader.copyLink} onClick={copy} />;
}
