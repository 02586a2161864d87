import {
  ALargeSmall,
  ArrowLeft,
  ChevronDown,
  ChevronUp,
  Ellipsis,
  ExternalLink,
  Link,
  Share,
  Sparkles,
  Tag,
  X,
} from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { showLabelPicker } from "../labels/menus";
import { NEW_TAB, openInNewTab } from "../lib/addresses";
import { hasSidebar, isPhone } from "../lib/media";
import { MarkButtons } from "../library/MarkButtons";
import type { ArticleList } from "../list/article-list";
import { closeArticle, moveCursor, neighbourOf } from "../list/current";
import { articleMenu } from "../saving/menu";
import { askForSummary, hasSummaries } from "../summaries/store";
import { IconButton } from "../ui/Button";
import { MenuButton, type MenuItem } from "../ui/Menu";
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
      {article && hasSidebar.value && (
        <IconButton
          icon={Tag}
          label={t().labels.title}
          shortcut="l"
          aria-haspopup="dialog"
          onClick={() => showLabelPicker(article.id)}
        />
      )}
      {article && hasSidebar.value && hasSummaries() && (
        <IconButton icon={Sparkles} label={t().summaries.ask} onClick={() => askForSummary(article.id)} />
      )}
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
      {url && hasSidebar.value && (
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
      {article && (
        <MenuButton
          icon={Ellipsis}
          label={t().saving.more}
          items={() => [
            summaryItems(article.id),
            url ? linkItems(url, article.title) : [],
            ...articleMenu(article),
          ]}
        />
      )}
      {isPhone.value && next}
    </div>
  );
}

const summaryItems = (id: number): (MenuItem | false)[] => [
  !hasSidebar.value &&
    hasSummaries() && { label: t().summaries.ask, icon: Sparkles, run: () => askForSummary(id) },
];

function linkItems(url: string, title: string): (MenuItem | false)[] {
  const { reader, keys } = t();
  const copy = () =>
    navigator.clipboard.writeText(url).then(
      () => showToast(reader.copied),
      () => showToast(reader.notCopied, { isFailure: true }),
    );
  // It rejects when the sheet is dismissed.
  const share = () => navigator.share({ url, title }).catch(() => {});
  return [
    !hasSidebar.value && { label: keys.original, icon: ExternalLink, run: () => openInNewTab(url) },
    // Browsers offer both ways only over HTTPS and on localhost.
    isPhone.value && "share" in navigator
      ? { label: reader.share, icon: Share, run: share }
      : !!navigator.clipboard && { label: reader.copyLink, icon: Link, run: copy },
  ];
}
