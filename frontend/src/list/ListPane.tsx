import "./list.css";
import { ArrowUp } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { t } from "../i18n";
import { SearchBar } from "../search/SearchBar";
import { SuggestionsHeader } from "../suggestions/SuggestionsHeader";
import { Failure, Skeleton } from "../ui/Placeholder";
import { type ArticleList, keyOf } from "./article-list";
import { EmptyList } from "./EmptyList";
import { ListHeader } from "./ListHeader";
import { Rows } from "./Rows";
import type { ReadingRoute } from "./route";

export interface ListProps {
  route: ReadingRoute;
  list: ArticleList;
}

export function ListPane({ route, list }: ListProps) {
  const arrivals = list.arrivals.value;
  const Header = route.view.kind === "for-you" ? SuggestionsHeader : ListHeader;
  return (
    <section class="list-pane" aria-label={t().list.label}>
      {route.search ? (
        <SearchBar route={route} search={route.search} list={list} />
      ) : (
        <Header route={route} list={list} />
      )}
      <div class="list-body">
        <div class="arrivals" aria-live="polite">
          {arrivals > 0 && (
            <button type="button" onClick={() => list.reload()}>
              <ArrowUp />
              {t().list.arrivals(arrivals)}
            </button>
          )}
        </div>
        <Content route={route} list={list} />
      </div>
    </section>
  );
}

function Content({ route, list }: ListProps) {
  const hasRows = list.ids.value.length > 0;
  const isComplete = list.isComplete.value;
  const failure = list.failure.value;
  useEffect(() => {
    if (!hasRows && !isComplete && !failure) void list.loadMore();
  }, [list, hasRows, isComplete, failure]);

  if (hasRows) return <Rows key={`${keyOf(list.query)}${list.edition.value}`} route={route} list={list} />;
  if (failure) return <Failure error={failure} retry={() => list.reload()} />;
  return isComplete ? <EmptyList route={route} list={list} /> : <Skeleton blocks={7} />;
}
