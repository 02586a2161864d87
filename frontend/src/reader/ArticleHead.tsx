import { Download, FileText } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { formatMoment } from "../i18n/format";
import { LabelChips } from "../labels/LabelChips";
import { showLabelPicker } from "../labels/menus";
import { NEW_TAB } from "../lib/addresses";
import { audioOf, borrowedLength, headlineOf } from "../library/articles";
import { Source, sourceOf } from "../library/Source";
import { ReaderButton } from "../newsletters/ReaderButton";
import { textSwitchOf } from "../saving/pages";
import { fileUrlOf } from "./ArticleText";

const LONG_TITLE = 110;

export function ArticleHead({ article }: { article: Article }) {
  const { url, author } = article;
  const title = article.feed ? article.title : headlineOf(article);
  const source = sourceOf(article);
  const time = article.published_at ?? article.discovered_at;
  return (
    <header class="article-head">
      <a class="article-source" href={"id" in source ? `/feed/${source.id}` : undefined}>
        <Source article={article} />
      </a>
      {title && !(article.feed && borrowedLength(article)) ? (
        <h1
          dir="auto"
          lang={article.language ?? undefined}
          data-long={title.length > LONG_TITLE || title === url}
        >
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
      <Extras article={article} />
    </header>
  );
}

function Extras({ article }: { article: Article }) {
  const textSwitch = textSwitchOf(article);
  return (
    <div class="article-extras">
      {article.labels.length > 0 && (
        <button type="button" title={t().labels.title} onClick={() => showLabelPicker(article.id)}>
          <LabelChips names={article.labels} />
        </button>
      )}
      {textSwitch && (
        <button type="button" onClick={textSwitch.run}>
          <FileText />
          {textSwitch.label}
        </button>
      )}
      <ReaderButton article={article} />
      {article.kind === "pdf" && (
        <a href={fileUrlOf(article)} download>
          <Download />
          {t().saving.downloadPdf}
        </a>
      )}
    </div>
  );
}
