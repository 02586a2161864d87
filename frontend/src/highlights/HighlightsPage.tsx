import { Download, Highlighter, Search, SearchX } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, bodyOf } from "../api/client";
import type { ListedHighlight } from "../api/types";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { hostOf } from "../lib/addresses";
import { navigate, place } from "../lib/router";
import { Button } from "../ui/Button";
import { useLoaded } from "../ui/hooks";
import { Page } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { Quoted } from "./HighlightedText";
import { highlightsEdition } from "./store";

const TYPING_PAUSE_MS = 200;
const PER_PAGE = 50;

function hrefOf(q: string, page = 1): string {
  const params = new URLSearchParams({ ...(q && { q }), ...(page > 1 && { page: String(page) }) });
  return params.size > 0 ? `/highlights?${params}` : "/highlights";
}

export function HighlightsPage() {
  const words = t().highlights;
  const q = place.value.params.get("q") ?? "";
  const page = Number(place.value.params.get("page")) || 1;
  const [typed, setTyped] = useState(q);
  useEffect(() => setTyped(q), [q]);
  useEffect(() => {
    if (typed === q) return;
    const timer = setTimeout(() => navigate(hrefOf(typed), { replace: true }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const { value, error, reload } = useLoaded(
    () => bodyOf(api.GET("/api/highlights", { params: { query: { q, page, per_page: PER_PAGE } } })),
    `${highlightsEdition.value} ${page} ${q}`,
  );
  const { total_items: total = 0, total_pages: pages = 0 } = value?.pagination ?? {};
  const turnTo = (page: number) => () => {
    navigate(hrefOf(q, page));
    document.querySelector(".page")?.scrollTo(0, 0);
  };

  return (
    <Page title={words.title} intro={value && words.count(total)}>
      <div class="highlights-tools">
        <label class="search-box">
          <Search />
          <input
            type="search"
            aria-label={words.search}
            placeholder={t().search.label}
            maxLength={200}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <a class="button" href="/api/highlights/export" download>
          <Download />
          Markdown
        </a>
      </div>
      {error ? (
        <Failure error={error} retry={reload} />
      ) : !value ? (
        <Skeleton blocks={3} />
      ) : total > 0 ? (
        byArticle(value.data).map((group) => <Group key={group.article.id} {...group} />)
      ) : q ? (
        <Placeholder icon={SearchX} title={t().empty.search} text={t().empty.searchText} />
      ) : (
        <Placeholder icon={Highlighter} title={words.none} text={words.noneText} />
      )}
      {pages > 1 && (
        <div class="form-actions">
          <span>{page > 1 && <Button onClick={turnTo(page - 1)}>{words.newer}</Button>}</span>
          {page < pages && <Button onClick={turnTo(page + 1)}>{words.older}</Button>}
        </div>
      )}
    </Page>
  );
}

interface GroupProps {
  article: ListedHighlight["article"];
  highlights: ListedHighlight[];
}

function byArticle(highlights: ListedHighlight[]): GroupProps[] {
  const articles = new Map(highlights.map(({ article }) => [article.id, article]));
  return [...articles.values()].map((article) => ({
    article,
    highlights: highlights.filter(({ article_id }) => article_id === article.id).reverse(),
  }));
}

function Group({ article, highlights }: GroupProps) {
  const latest = highlights.at(-1)?.created_at;
  return (
    <section class="highlight-group">
      <h2 dir="auto">{article.title || t().list.untitled}</h2>
      <p class="facts">
        {article.url && <span>{hostOf(article.url)}</span>}
        {article.author && <bdi>{article.author}</bdi>}
        {latest && <time dateTime={latest}>{formatRelative(latest)}</time>}
      </p>
      {highlights.map((highlight) => (
        <a key={highlight.id} class="highlight-entry" href={`/all/${article.id}?highlight=${highlight.id}`}>
          <Quoted highlight={highlight} />
        </a>
      ))}
    </section>
  );
}
