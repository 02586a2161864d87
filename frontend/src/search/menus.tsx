import { Pencil, Trash } from "lucide-preact";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { reopenView } from "../list/current";
import { currentViewKey } from "../list/route";
import { defineAction } from "../sync/queue";
import { unlessUndone } from "../ui/delayed";
import type { MenuGroups } from "../ui/Menu";
import { showOverlayFrom } from "../ui/overlay";
import { showFailure } from "../ui/toasts";
import type { SearchDialogProps } from "./SearchDialog";
import { leavingSearchIds, type SavedSearch, savedSearches } from "./saved";

const ORDERS = ["newest", "oldest", "relevance"] as const;

const removeAction = defineAction("remove-search", (search_id: number) =>
  api.DELETE("/api/searches/{search_id}", { params: { path: { search_id } } }),
);

export const showSearchDialog = (props: SearchDialogProps) =>
  showOverlayFrom(import("./SearchDialog"), ({ SearchDialog }) => <SearchDialog {...props} />);

export async function changeSavedSearch(
  { id }: SavedSearch,
  body: Partial<Pick<SavedSearch, "name" | "q" | "filter" | "order">>,
): Promise<void> {
  const changed = await dataOf(
    api.PATCH("/api/searches/{search_id}", { params: { path: { search_id: id } }, body }),
  );
  savedSearches.value = savedSearches.value.map((search) => (search.id === id ? changed : search));
  if (currentViewKey.value === `search:${id}`) reopenView();
}

function remove(search: SavedSearch): void {
  const index = savedSearches.value.findIndex(({ id }) => id === search.id);
  leavingSearchIds.add(search.id);
  savedSearches.value = savedSearches.value.filter(({ id }) => id !== search.id);
  const undo = () => {
    leavingSearchIds.delete(search.id);
    savedSearches.value = savedSearches.value.toSpliced(index, 0, search);
  };
  unlessUndone(t().searches.deleted(search.name), {
    undo,
    commit: () => removeAction.enqueue(search.id, undo),
  });
}

export function savedSearchMenu(search: SavedSearch): MenuGroups {
  const { list, searches } = t();
  const change = (body: Parameters<typeof changeSavedSearch>[1]) => () =>
    changeSavedSearch(search, body).catch(showFailure);
  const isUnreadOnly = search.filter === "unread";
  return [
    ORDERS.map((order) => ({
      label: order === "relevance" ? t().search.relevance : list.orders[order],
      isChecked: order === search.order,
      run: change({ order }),
    })),
    [
      (isUnreadOnly || search.filter === "all") && {
        label: list.unreadOnly,
        isChecked: isUnreadOnly,
        run: change({ filter: isUnreadOnly ? "all" : "unread" }),
      },
    ],
    [
      { label: `${searches.edit}…`, icon: Pencil, run: () => showSearchDialog({ search }) },
      { label: searches.delete, icon: Trash, isDanger: true, run: () => remove(search) },
    ],
  ];
}
