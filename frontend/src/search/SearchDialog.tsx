import { api, dataOf } from "../api/client";
import type { SearchQuery } from "../api/types";
import { t } from "../i18n";
import { navigate } from "../lib/router";
import { COLLECTIONS, collectionNames, viewName, viewPath } from "../library/views";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { changeSavedSearch } from "./menus";
import { queryOfSaved, type SavedSearch, savedSearches } from "./saved";

/** One to change, or a search to keep. */
export type SearchDialogProps =
  { search: SavedSearch; query?: undefined } | { search?: undefined; query: SearchQuery };

export function SearchDialog(props: SearchDialogProps) {
  const words = t().searches;
  const { search } = props;
  const query = props.search ? queryOfSaved(props.search) : props.query;
  const place = placeOf(query);

  async function save(values: Values): Promise<void> {
    const typed = { name: values("name"), q: values("q") };
    if (search) {
      await changeSavedSearch(search, typed);
      return closeOverlay();
    }
    const { filter, order, feed_id, category_id, label_id } = query;
    const body = { ...typed, filter, order, feed_id, category_id, label_id };
    const created = await dataOf(api.POST("/api/searches", { body }));
    if (!savedSearches.value.some(({ id }) => id === created.id)) {
      savedSearches.value = [...savedSearches.value, created];
    }
    navigate(viewPath({ kind: "search", id: created.id }), { replace: true });
  }

  return (
    <Dialog title={search ? words.edit : words.keep}>
      <Form onSubmit={save}>
        <Field
          name="name"
          label={words.name}
          defaultValue={search?.name ?? query.q}
          maxLength={200}
          required
          autofocus
        />
        <Field
          name="q"
          label={words.words}
          hint={place && words.within(place)}
          defaultValue={query.q}
          maxLength={200}
          required
        />
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}

function placeOf({ feed_id, category_id, label_id, filter }: SearchQuery): string | undefined {
  if (feed_id) return viewName({ kind: "feed", id: feed_id });
  if (category_id) return viewName({ kind: "folder", id: category_id });
  if (label_id) return viewName({ kind: "label", id: label_id });
  const kind = collectionNames.find((name) => name !== "all" && COLLECTIONS[name].filter === filter);
  return filter && kind && viewName({ kind });
}
