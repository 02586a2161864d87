import { signOut, user } from "../account/session";
import { showFolderDialog } from "../feeds/dialogs";
import { showNewNote } from "../highlights/HighlightEditor";
import { highlightSelected } from "../highlights/selection";
import { t } from "../i18n";
import { showLabelEditor, showLabelPicker } from "../labels/menus";
import { openInNewTab } from "../lib/addresses";
import { navigate } from "../lib/router";
import { articleOf } from "../library/articles";
import { toggleMark } from "../library/marks";
import { COLLECTIONS, collectionNames, viewKey, viewPath } from "../library/views";
import { closeArticle, currentList, moveCursor, openArticle } from "../list/current";
import { markViewRead } from "../list/mark-view";
import { refreshView } from "../list/refresh";
import { currentViewKey, openArticleId, readingRoute } from "../list/route";
import { isDark } from "../preferences/look";
import { setAppearance, stepTextSize } from "../preferences/modules";
import { showTitleEditor } from "../saving/menu";
import { deletePage, textSwitchOf } from "../saving/pages";
import { closeSearch, openSearch } from "../search/navigation";
import { toggleSidebar } from "../shell/layout";
import { viewsInOrder } from "../sidebar/order";
import { latestUndo, runToastAction } from "../ui/toasts";
import { showKeys, showPalette } from "./dialogs";

export interface Command {
  label: string;
  /** Keys pressed one after the other, as "g u"; a capital is with Shift. */
  keys?: string;
  /** Missing when there is nothing for it to act on. */
  run?: (() => unknown) | false | undefined;
  /** Moving about is for the keys, and would only crowd the palette. */
  isKeyOnly?: boolean;
}

export interface CommandGroup {
  title: string;
  commands: Command[];
}

/** Everything that the keys, their help and the palette offer, as things stand. */
export function commandGroups(): CommandGroup[] {
  const { groups } = t().keys;
  return [
    { title: groups.moving, commands: moving().map((command) => ({ ...command, isKeyOnly: true })) },
    { title: groups.going, commands: going() },
    { title: groups.reading, commands: reading() },
    { title: groups.keeping, commands: keeping() },
    { title: groups.app, commands: general() },
  ];
}

function moving(): Command[] {
  const { keys } = t();
  const list = currentList.value;
  const step = (by: 1 | -1, open: boolean) => list && (() => moveCursor(by, { open }));
  const cursorId = list?.cursorId.value;
  const toggleOpen = () =>
    cursorId && cursorId !== openArticleId.value ? openArticle(cursorId) : closeArticle();
  return [
    { label: keys.next, keys: "j", run: step(1, true) },
    { label: keys.previous, keys: "k", run: step(-1, true) },
    { label: keys.down, keys: "n", run: step(1, false) },
    { label: keys.up, keys: "p", run: step(-1, false) },
    { label: keys.open, keys: "o", run: list && toggleOpen },
    { label: keys.page, keys: "Space", run: list && pageOn },
    { label: keys.close, keys: "Escape", run: list && (openArticleId.value ? closeArticle : closeSearch) },
    { label: keys.nextView, keys: "N", run: () => stepView(1) },
    { label: keys.previousView, keys: "P", run: () => stepView(-1) },
  ];
}

function chosenArticle() {
  const id = currentList.value?.cursorId.value;
  return id ? articleOf(id) : undefined;
}

function keeping(): Command[] {
  const { saving, labels, highlights } = t();
  const article = chosenArticle();
  const isOpen = article && article.id === openArticleId.value;
  return [
    { label: saving.toggleSaved, keys: "b", run: article && (() => toggleMark(article, "is_saved")) },
    { label: saving.toggleArchived, keys: "e", run: article && (() => toggleMark(article, "is_archived")) },
    { label: labels.title, keys: "l", run: article && (() => showLabelPicker(article.id)) },
    { label: highlights.highlight, keys: "h", run: isOpen && (() => highlightSelected()), isKeyOnly: true },
    { label: highlights.addNote, keys: "H", run: article && (() => showNewNote(article.id)) },
    { label: saving.switchText, keys: "f", run: isOpen && textSwitchOf(article)?.run },
    { label: saving.editTitle, run: article && (() => showTitleEditor(article)) },
    { label: saving.delete, keys: "#", run: article && !article.feed && (() => deletePage(article)) },
    { label: labels.create, run: () => showLabelEditor() },
  ];
}

function reading(): Command[] {
  const { keys, list } = t();
  const route = readingRoute.value;
  const article = chosenArticle();
  const url = article?.url;
  const undo = latestUndo();
  return [
    { label: keys.read, keys: "m", run: article && (() => toggleMark(article, "is_read")) },
    { label: keys.favourite, keys: "s", run: article && (() => toggleMark(article, "is_favorite")) },
    { label: keys.original, keys: "v", run: !!url && (() => openInNewTab(url)) },
    {
      label: list.markAll,
      keys: "A",
      run: route && !route.search && (() => markViewRead(route.view)),
    },
    { label: t().app.undo, keys: "z", run: undo && (() => runToastAction(undo)) },
    { label: list.refresh, keys: "r", run: () => refreshView(route?.view ?? { kind: "all" }) },
    { label: keys.larger, keys: "+", run: () => stepTextSize(1) },
    { label: keys.smaller, keys: "-", run: () => stepTextSize(-1) },
  ];
}

function going(): Command[] {
  const to = (label: string, href: string, keys?: string) => ({ label, keys, run: () => navigate(href) });
  return [
    ...collectionNames.map((kind) => to(t().views[kind], viewPath({ kind }), `g ${COLLECTIONS[kind].key}`)),
    to(t().highlights.title, "/highlights", "g h"),
    to(t().feeds.manage, "/feeds", "g f"),
    to(t().settings.title, "/settings", "g ,"),
    to(t().add.title, "/add", "a"),
    to(t().settings.sections.transfer, "/settings/transfer"),
    ...(user.value?.is_admin ? [to(t().forms.title, "/settings/forms")] : []),
  ];
}

function general(): Command[] {
  const { keys } = t();
  return [
    { label: t().search.label, keys: "/", run: openSearch },
    { label: keys.palette, keys: "Mod+k", run: showPalette, isKeyOnly: true },
    { label: keys.sidebar, keys: "u", run: toggleSidebar },
    { label: keys.title, keys: "?", run: showKeys },
    { label: t().folders.create, run: () => showFolderDialog({}) },
    {
      label: isDark() ? keys.light : keys.dark,
      run: () => setAppearance({ theme: isDark() ? "light" : "dark" }),
    },
    { label: t().account.signOut, run: () => signOut() },
  ];
}

/** Down a screen, and on to the next article at the end of this one. */
function pageOn(): void {
  const sheet = document.querySelector(".reader-scroll");
  if (sheet && sheet.scrollTop + sheet.clientHeight < sheet.scrollHeight - 2) {
    sheet.scrollBy({ top: sheet.clientHeight * 0.85, behavior: "smooth" });
  } else void moveCursor(1, { open: true });
}

function stepView(step: number): void {
  const views = viewsInOrder();
  const view = views[views.findIndex((view) => viewKey(view) === currentViewKey.value) + step];
  if (!view) return;
  navigate(viewPath(view));
  document.querySelector(`.source-link[href="${viewPath(view)}"]`)?.scrollIntoView({ block: "nearest" });
}
