import { Circle, CircleDot, Star } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { toggleMark } from "./marks";

export function MarkButtons({ article, tabIndex }: { article: Article; tabIndex?: number }) {
  const { list } = t();
  return (
    <>
      <IconButton
        class={article.is_read ? "" : "is-unread"}
        icon={article.is_read ? Circle : CircleDot}
        label={article.is_read ? list.markUnread : list.markRead}
        shortcut="m"
        tabIndex={tabIndex}
        onClick={() => toggleMark(article, "is_read")}
      />
      <IconButton
        class={article.is_favorite ? "is-favourite" : ""}
        icon={Star}
        label={article.is_favorite ? list.removeFavourite : list.addFavourite}
        shortcut="s"
        tabIndex={tabIndex}
        onClick={() => toggleMark(article, "is_favorite")}
      />
    </>
  );
}
