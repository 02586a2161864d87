import "./reader.css";
import { ArrowUpRight, FileQuestion } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { hasCode } from "../api/errors";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { hostOf, NEW_TAB } from "../lib/addresses";
import { articleOf, audioOf, expiredAt, headlineOf } from "../library/articles";
import { loadContent, loadedDetail, prefetch } from "../library/contents";
import { mark } from "../library/marks";
import { Source } from "../library/Source";
import type { ArticleList } from "../list/article-list";
import { neighbourOf, openArticle } from "../list/current";
import { PageStatus } from "../saving/PageStatus";
import { Summary } from "../summaries/Summary";
import { useLoaded } from "../ui/hooks";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { ArticleHead } from "./ArticleHead";
import { ArticleText } from "./ArticleText";
import { Attachments, Episode } from "./Enclosures";
import { followPosition } from "./position";
import { Toolbar } from "./Toolbar";

export function Reader({ id, list }: { id: number; list: ArticleList }) {
  const ids = list.ids.value;
  useEffect(() => {
    const index = ids.indexOf(id);
    if (index >= 0) prefetch([ids[index + 1], ids[index + 2], ids[index - 1]]);
  }, [id, ids]);

  return (
    <section class="reader" aria-label={t().reader.label}>
      <Toolbar article={articleOf(id)} list={list} />
      <Sheet key={id} id={id} list={list} />
    </section>
  );
}

function Sheet({ id, list }: { id: number; list: ArticleList }) {
  const scroller = useRef<HTMLDivElement>(null);
  const detail = loadedDetail(id);
  // Long scrolling in the list can push an open article out of memory, and then it is loaded again.
  const { value, error, reload } = useLoaded(() => loadContent(id), `${expiredAt.value} ${!detail}`);
  const content = (detail ?? value)?.content;
  const article = articleOf(id);
  const isShown = article !== undefined && content !== undefined;

  // Space and the arrows scroll whatever has the focus.
  useLayoutEffect(() => scroller.current?.focus({ preventScroll: true }), []);

  useLayoutEffect(() => {
    const opened = articleOf(id);
    if (!isShown || !opened || !scroller.current) return;
    mark([id], "is_read", true);
    // An episode's position is the place in its sound.
    return audioOf(opened) ? undefined : followPosition(opened, scroller.current);
  }, [id, isShown]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
    <div class="reader-scroll" ref={scroller} tabIndex={0}>
      {hasCode(error, "NOT_FOUND") ? (
        <Placeholder isPage icon={FileQuestion} title={t().reader.gone} text={t().reader.goneText} />
      ) : (
        <article class="article">
          {article && <ArticleHead article={article} />}
          {isShown ? (
            <Body article={article} content={content} list={list} />
          ) : error ? (
            <Failure isPage={!article} error={error} retry={reload} />
          ) : (
            <Skeleton blocks={3} />
          )}
        </article>
      )}
    </div>
  );
}

function Body({ article, content, list }: { article: Article; content: string; list: ArticleList }) {
  const next = list.cursorId.value === article.id ? neighbourOf(list, 1) : undefined;
  return (
    <>
      <Episode article={article} />
      <PageStatus article={article} />
      <Summary id={article.id} content={content} />
      <ArticleText article={article} content={content} />
      <Attachments article={article} content={content} />
      {article.url && (
        <a class="article-original" href={article.url} {...NEW_TAB}>
          <span class="truncate">{t().reader.readOn(hostOf(article.url))}</span>
          <ArrowUpRight />
        </a>
      )}
      {next !== undefined && next !== article.id && <UpNext id={next} />}
    </>
  );
}

function UpNext({ id }: { id: number }) {
  const article = articleOf(id);
  if (!article) return null;
  return (
    <button type="button" class="up-next" onClick={() => openArticle(id)}>
      <span class="up-next-source">
        <strong class="eyebrow">{t().reader.upNext}</strong>
        <Source article={article} />
      </span>
      <span class="up-next-title" dir="auto">
        {headlineOf(article)}
      </span>
    </button>
  );
}
