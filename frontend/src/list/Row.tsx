import "./row.css";
import { Archive, Bookmark, Ellipsis, Headphones, Highlighter, Star } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Article, Match } from "../api/types";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { LabelChips } from "../labels/LabelChips";
import { isWaiting, timeOf } from "../library/actions";
import { articleOf, audioOf, borrowedLength, headlineOf } from "../library/articles";
import { prefetch } from "../library/contents";
import { MarkButtons } from "../library/MarkButtons";
import { Source } from "../library/Source";
import { isQueue, type View } from "../library/views";
import { appearance } from "../preferences/modules";
import { articleMenu } from "../saving/menu";
import { Marked } from "../search/Marked";
import { Why } from "../suggestions/Why";
import { MenuButton } from "../ui/Menu";
import { Skeleton } from "../ui/Placeholder";
import { Swipe } from "./Swipe";

interface Props {
  id: number;
  view: View;
  href: string;
  match?: Match;
  isOpen: boolean;
  isCursor: boolean;
  isTabStop: boolean;
}

/** What is saved is done with when it leaves its list, and not when it has been opened. */
function isDoneWith(article: Article, { kind }: View): boolean {
  if (kind === "archive") return !article.is_archived;
  if (kind === "saved") return !isWaiting(article);
  return article.is_read && !isWaiting(article);
}

export function Row({ id, view, href, match, isOpen, isCursor, isTabStop }: Props) {
  const article = articleOf(id);
  if (!article) return <Skeleton />;
  return (
    <Swipe article={article} archives={isQueue(view) || !article.feed}>
      <a
        class="row"
        href={href}
        data-read={isDoneWith(article, view)}
        data-cursor={isCursor}
        aria-current={isOpen ? "true" : undefined}
        tabIndex={isTabStop ? 0 : -1}
        draggable={false}
        onPointerDown={(event) => event.pointerType === "mouse" && prefetch([id])}
      >
        <Meta article={article} view={view} />
        <Text article={article} match={match && "snippet" in match ? match : undefined} />
        {appearance.value.show_thumbnails && article.image_url && <Thumbnail address={article.image_url} />}
        {match && "reason" in match && <Why reason={match.reason} />}
      </a>
      <div class="row-actions">
        <MarkButtons article={article} tabIndex={-1} />
        <MenuButton
          icon={Ellipsis}
          label={t().saving.more}
          tabIndex={-1}
          items={() => articleMenu(article)}
        />
      </div>
    </Swipe>
  );
}

function Meta({ article, view }: { article: Article; view: View }) {
  const time = (isQueue(view) && article.saved_at) || timeOf(article);
  const audio = audioOf(article);
  const minutes = audio ? Math.ceil((audio.duration ?? 0) / 60) : article.reading_minutes;
  return (
    <div class="row-meta">
      {!article.is_read && <span class="row-dot" role="img" aria-label={t().views.unread} />}
      <Source article={article} />
      <span class="row-age">{formatRelative(time, { narrow: true })}</span>
      <span class="row-facts">
        {article.is_favorite && (
          <Star class="row-star" role="img" aria-hidden={false} aria-label={t().list.favourite} />
        )}
        {isWaiting(article) && view.kind !== "saved" && (
          <Bookmark role="img" aria-hidden={false} aria-label={t().views.saved} />
        )}
        {article.is_archived && view.kind !== "archive" && (
          <Archive role="img" aria-hidden={false} aria-label={t().views.archive} />
        )}
        {article.highlight_count > 0 && (
          <Highlighter
            role="img"
            aria-hidden={false}
            aria-label={t().highlights.count(article.highlight_count)}
          />
        )}
        {article.kind === "pdf" && <span class="eyebrow">PDF</span>}
        {audio && <Headphones />}
        {minutes > 0 && t().list.minutes(minutes)}
      </span>
    </div>
  );
}

function Text({ article, match }: { article: Article; match?: Exclude<Match, { reason: unknown }> }) {
  // An untitled post's first words are its title, so the excerpt goes on from there.
  const excerpt = article.summary.slice(borrowedLength(article)).replace(/^[\s,;:]+/, "");
  return (
    <div class="row-text" lang={article.language ?? undefined}>
      <h2 class="row-title" dir="auto">
        {match && article.title ? <Marked parts={match.marked_title} /> : headlineOf(article)}
      </h2>
      <p class="row-excerpt" dir="auto" data-match={match && true}>
        {match?.snippet.length ? <Marked parts={match.snippet} /> : excerpt}
      </p>
      {!article.summary && article.page_status && (
        <p class="row-status" data-status={article.page_status}>
          {article.page_error ?? t().saving.fetching}
        </p>
      )}
      {article.labels.length > 0 && (
        <p class="row-labels">
          <LabelChips names={article.labels} />
        </p>
      )}
    </div>
  );
}

// Remembered, so that a row does not ask again, and change shape, each time it scrolls into sight.
const brokenThumbnails = new Set<string>();

function Thumbnail({ address }: { address: string }) {
  const [, setBroken] = useState(false);
  if (brokenThumbnails.has(address)) return null;
  const giveUp = () => setBroken(brokenThumbnails.add(address).has(address));
  return (
    <img
      class="row-thumbnail"
      src={address}
      alt=""
      loading="lazy"
      decoding="async"
      draggable={false}
      onError={giveUp}
    />
  );
}
