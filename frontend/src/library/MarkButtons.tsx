import { Archive, ArchiveRestore, Bookmark, Circle, CircleDot, Star } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { isPhone } from "../lib/media";
import { IconButton } from "../ui/Button";
import { toggleMark } from "./marks";

export function MarkButtons({ article, tabIndex }: { article: Article; tabIndex?: number }) {
  const { list, saving } = t();
  return (
    <>
      {(article.feed || !article.is_read) && (
        <IconButton
          class={article.is_read ? "" : "is-unread"}
          icon={article.is_read ? Circle : CircleDot}
          label={article.is_read ? list.markUnread : list.markRead}
          shortcut="m"
          tabIndex={tabIndex}
          onClick={() => toggleMark(article, "is_read")}
        />
      )}
      <IconButton
        class={article.is_favorite ? "is-favourite" : ""}
        icon={Star}
        label={article.is_favorite ? list.removeFavourite : list.addFavourite}
        shortcut="s"
        tabIndex={tabIndex}
        onClick={() => toggleMark(article, "is_favorite")}
      />
      {!(isPhone.value && article.is_saved) && (
        <IconButton
          class={article.is_saved ? "is-saved" : ""}
          icon={Bookmark}
          label={article.is_saved ? saving.unsave : saving.save}
          shortcut="b"
          tabIndex={tabIndex}
          onClick={() => toggleMark(article, "is_saved")}
        />
      )}
      {article.is_saved && (
        <IconButton
          icon={article.is_archived ? ArchiveRestore : Archive}
          label={article.is_archived ? saving.unarchive : saving.archive}
          shortcut="e"
          tabIndex={tabIndex}
          onClick={() => toggleMark(article, "is_archived")}
        />
      )}
    </>
  );
}
