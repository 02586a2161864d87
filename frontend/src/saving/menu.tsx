import {
  Archive,
  BookDown,
  Bookmark,
  FileDown,
  NotebookPen,
  Pencil,
  RefreshCw,
  Tag,
  Trash,
} from "lucide-preact";
import type { Article } from "../api/types";
import { showNewNote } from "../highlights/HighlightEditor";
import { t } from "../i18n";
import { showLabelPicker } from "../labels/menus";
import { download } from "../lib/addresses";
import { loadedDetail } from "../library/contents";
import { toggleMark } from "../library/marks";
import type { MenuGroups } from "../ui/Menu";
import { showOverlayFrom } from "../ui/overlay";
import { deletePage, fetchPage } from "./pages";

export const showTitleEditor = (article: Article) =>
  showOverlayFrom(import("./TitleEditor"), ({ TitleEditor }) => <TitleEditor article={article} />);

export function articleMenu(article: Article): MenuGroups {
  const { saving, labels, highlights } = t();
  const { id } = article;
  return [
    [
      {
        label: article.is_saved ? saving.unsave : saving.save,
        icon: Bookmark,
        run: () => toggleMark(article, "is_saved"),
      },
      {
        label: article.is_archived ? saving.unarchive : saving.archive,
        icon: Archive,
        run: () => toggleMark(article, "is_archived"),
      },
      { label: `${labels.title}…`, icon: Tag, run: () => showLabelPicker(id) },
      { label: `${highlights.addNote}…`, icon: NotebookPen, run: () => showNewNote(id) },
      { label: `${saving.editTitle}…`, icon: Pencil, run: () => showTitleEditor(article) },
    ],
    [
      !!article.url &&
        (!article.feed || loadedDetail(id)?.is_full_page) && {
          label: saving.fetchAgain,
          icon: RefreshCw,
          run: () => fetchPage(article),
        },
      { label: saving.epub, icon: BookDown, run: () => download(`/api/exports/epub?article_id=${id}`) },
      article.highlight_count > 0 && {
        label: highlights.exportOwn,
        icon: FileDown,
        run: () => download(`/api/highlights/export?article_id=${id}`),
      },
    ],
    [!article.feed && { label: saving.delete, icon: Trash, isDanger: true, run: () => deletePage(article) }],
  ];
}
