import { useEffect } from "preact/hooks";
import { isPhone } from "../lib/media";
import { navigate } from "../lib/router";
import { articleOf, headlineOf } from "../library/articles";
import { isPicked, viewCount, viewName } from "../library/views";
import type { ArticleList } from "../list/article-list";
import { ListPane } from "../list/ListPane";
import type { ReadingRoute } from "../list/route";
import { NoArticle } from "../reader/NoArticle";
import { Reader } from "../reader/Reader";
import { useTitle } from "../ui/hooks";

/** The list and the reader. On a phone the reader covers the list, which keeps its place beneath. */
export function Reading({ route, list }: { route: ReadingRoute; list: ArticleList }) {
  const { view, articleId } = route;
  const name = viewName(view);
  const article = articleId ? articleOf(articleId) : undefined;
  const count = isPicked(view) ? 0 : viewCount(view);
  useTitle(article ? headlineOf(article) : count > 0 ? `${name} (${count})` : name);

  useEffect(() => {
    // The feed, folder or label has just been removed.
    if (name === undefined) navigate("/unread", { replace: true });
  }, [name]);

  return (
    <div class="reading" data-open={articleId !== undefined}>
      <ListPane route={route} list={list} />
      {articleId ? (
        <Reader id={articleId} list={list} />
      ) : (
        !isPhone.value && <NoArticle hasChoice={list.ids.value.length > 0} />
      )}
    </div>
  );
}
