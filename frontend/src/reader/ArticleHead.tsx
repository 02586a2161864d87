import type { Article } from "../api/types";
import { t } from "../i18n";
import { formatMoment } from "../i18n/format";
import { NEW_TAB } from "../lib/addresses";
import { audioOf, borrowedLength, headlineOf } from "../library/articles";
import { Source, sourceOf } from "../library/Source";

const LONG_TITLE = 110;

export function ArticleHead({ article }: { article: Article }) {
  const { title, url, author } = article;
  const source = sourceOf(article);
  const time = article.published_at ?? article.discovered_at;
  return (
    <header class="article-head">
      <a class="article-source" href={"id" in source ? `/feed/${source.id}` : undefined}>
        <Source article={article} />
      </a>
      {title && !borrowedLength(article) ? (
        <h1 dir="auto" lang={article.language ?? undefined} data-long={title.length > LONG_TITLE}>
          {url ? (
            <a href={url} {...NEW_TAB}>
              {title}
            </a>
          ) : (
            title
          )}
        </h1>
      ) : (
        <h1 class="visually-hidden">{headlineOf(article)}</h1>
      )}
      <p class="facts">
        {author && <bdi class="article-author">{author}</bdi>}
        <time dateTime={time}>{formatMoment(time)}</time>
        {article.reading_minutes > 0 && !audioOf(article) && (
          <span>{t().reader.minutes(article.reading_minutes)}</span>
        )}
      </p>
    </header>
  );
}
