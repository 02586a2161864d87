import { Archive, Bookmark, Coffee, Leaf, SearchX, Star, Tag } from "lucide-preact";
import { t } from "../i18n";
import { isImport, runningJobs } from "../imports/jobs";
import { setViewOptions } from "../preferences/modules";
import { changeSearch } from "../search/navigation";
import { NoSuggestions } from "../suggestions/NoSuggestions";
import { Button } from "../ui/Button";
import { Placeholder } from "../ui/Placeholder";
import { reopenView } from "./current";
import type { ListProps } from "./ListPane";

const ENDS_SHORT = /(^|\s)\p{Script=Latin}{1,2}$/u;

export function EmptyList({ route: { view, search }, list: { query } }: ListProps) {
  const { empty, saving, labels } = t();
  if (search && "q" in query) {
    return (
      <Placeholder
        icon={SearchX}
        title={empty.search}
        text={ENDS_SHORT.test(search.text) ? empty.keepTyping : empty.searchText}
      >
        {!search.isEverywhere && view.kind !== "all" && (
          <Button onClick={() => changeSearch({ isEverywhere: true })}>{t().search.tryEverywhere}</Button>
        )}
      </Placeholder>
    );
  }
  if (view.kind === "for-you") return <NoSuggestions />;
  if (view.kind === "search")
    return <Placeholder icon={SearchX} title={empty.search} text={t().searches.empty} />;
  if (view.kind === "saved") {
    return (
      <Placeholder icon={Bookmark} title={saving.none} text={saving.noneText}>
        <a class="button" href="/add">
          {saving.savePage}
        </a>
      </Placeholder>
    );
  }
  if (view.kind === "archive")
    return <Placeholder icon={Archive} title={saving.noneArchived} text={saving.noneArchivedText} />;
  if (view.kind === "label" && !query.filter)
    return <Placeholder icon={Tag} title={labels.empty} text={labels.emptyText} />;
  if (view.kind === "favourites")
    return <Placeholder icon={Star} title={empty.favourites} text={empty.favouritesText} />;
  if (query.filter !== "unread" || runningJobs.value.some(isImport)) {
    return <Placeholder icon={Leaf} title={empty.articles} text={empty.articlesText} />;
  }

  const showRead = () => {
    setViewOptions(view, { unread_only: false });
    reopenView();
  };
  return (
    <Placeholder icon={Coffee} title={empty.unread} text={empty.unreadText}>
      {view.id === undefined ? (
        <a class="button" href="/all">
          {empty.showRead}
        </a>
      ) : (
        <Button onClick={showRead}>{empty.showRead}</Button>
      )}
    </Placeholder>
  );
}
