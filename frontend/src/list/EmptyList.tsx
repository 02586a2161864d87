import { Coffee, Leaf, SearchX, Star } from "lucide-preact";
import { t } from "../i18n";
import { runningJobs } from "../imports/jobs";
import { setViewOptions } from "../preferences/modules";
import { changeSearch } from "../search/navigation";
import { Button } from "../ui/Button";
import { Placeholder } from "../ui/Placeholder";
import { reopenView } from "./current";
import type { ListProps } from "./ListPane";

const ENDS_SHORT = /(^|\s)\p{Script=Latin}{1,2}$/u;

export function EmptyList({ route: { view, search }, list: { query } }: ListProps) {
  const { empty } = t();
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
  if (view.kind === "favourites")
    return <Placeholder icon={Star} title={empty.favourites} text={empty.favouritesText} />;
  if (query.filter !== "unread" || runningJobs.value.some(({ kind }) => kind === "opml-import")) {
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
