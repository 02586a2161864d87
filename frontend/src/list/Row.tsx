import "./row.css";
import { Headphones, Star } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Article, Match } from "../api/types";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { timeOf } from "../library/actions";
import { articleOf, audioOf, borrowedLength, headlineOf } from "../library/articles";
import { prefetch } from "../library/contents";
import { MarkButtons } from "../library/MarkButtons";
import { Source } from "../library/Source";
import { appearance } from "../preferences/modules";
import { Marked } from "../search/Marked";
import { Skeleton } from "../ui/Placeholder";
import { Swipe } from "./Swipe";

interface Props {
  id: number;
  href: string;
  match?: Match;
  isOpen: boolean;
  isCursor: boolean;
  isTabStop: boolean;
}

export function Row({ id, href, match, isOpen, isCursor, isTabStop }: Props) {
  const article = articleOf(id);
  if (!article) return <Skeleton />;
  return (
    <Swipe article={article}>
      <a
        class="row"
        href={href}
        data-read={article.is_read}
        data-cursor={isCursor}
        aria-current={isOpen ? "true" : undefined}
        tabIndex={isTabStop ? 0 : -1}
        draggable={false}
        onPointerDown={(event) => event.pointerType === "mouse" && prefetch([id])}
      >
        <Meta article={article} />
        <Text article={article} match={match} />
        {appearance.value.show_thumbnails && article.image_url && <Thumbnail address={article.image_url} />}
      </a>
      <div class="row-actions">
        <MarkButtons article={article} tabIndex={-1} />
      </div>
    </Swipe>
  );
}

function Meta({ article }: { article: Article }) {
  const audio = audioOf(article);
  const minutes = audio ? Math.ceil((audio.duration ?? 0) / 60) : article.reading_minutes;
  return (
    <div class="row-meta">
      {!article.is_read && <span class="row-dot" role="img" aria-label={t().views.unread} />}
      <Source article={article} />
      <span class="row-age">{formatRelative(timeOf(article), { narrow: true })}</span>
      <span class="row-facts">
        {article.is_favorite && (
          <Star class="row-star" role="img" aria-hidden={false} aria-label={t().list.favourite} />
        )}
        {audio && <Headphones />}
        {minutes > 0 && t().list.minutes(minutes)}
      </span>
    </div>
  );
}

function Text({ article, match }: { article: Article; match?: Match }) {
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
