import "./admin.css";
import { Search, UserRoundPlus, UserRoundSearch } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { useLoaded } from "../ui/hooks";
import { showOverlay } from "../ui/overlay";
import { Section } from "../ui/Page";
import { Failure, Placeholder, Skeleton } from "../ui/Placeholder";
import { useReloading } from "../ui/useReloading";
import { AddUserDialog } from "./dialogs";
import { UserRow } from "./UserRow";

const WHILE_DELETING_MS = 1_000;
const OTHERWISE_MS = 60_000;

interface View {
  q: string;
  group: "all" | "admins" | "banned";
  /** Where each page after the first began, up to the one on show. */
  starts: string[];
}

function load({ q, group, starts }: View) {
  const query = { q, only: group === "all" ? undefined : group, after: starts.at(-1) };
  return dataOf(api.GET("/api/admin/users", { params: { query } }));
}

export function UserSettings() {
  const words = t().users;
  const [view, setView] = useState<View>({ q: "", group: "all", starts: [] });
  const loaded = useLoaded(async () => ({ ...(await load(view)), starts: view.starts }), view);
  const { value: page, error, reload } = loaded;
  const isDeleting = page?.users.some(({ status }) => status === "deleting");
  useReloading(loaded, isDeleting ? WHILE_DELETING_MS : OTHERWISE_MS);

  const narrow = (change: Partial<View>) => setView({ ...view, ...change, starts: [] });
  // In a long list the new account could be on any page.
  const showAdded = (name: string) => narrow({ group: "all", q: page?.next_after || view.q ? name : "" });

  return (
    <Section title={words.title}>
      <div class="user-tools">
        <label class="search-box">
          <Search />
          <input
            type="search"
            aria-label={words.search}
            placeholder={words.searchHint}
            maxLength={254}
            value={view.q}
            onInput={(event) => narrow({ q: event.currentTarget.value })}
          />
        </label>
        <Button icon={UserRoundPlus} onClick={() => showOverlay(<AddUserDialog onAdded={showAdded} />)}>
          {words.add}
        </Button>
      </div>
      <div class="user-tools">
        <Choice
          label={words.show}
          hideLabel
          options={words.groups}
          value={view.group}
          onChange={(group) => narrow({ group })}
        />
        <p class="hint" role="status">
          {page && words.count(page.total)}
        </p>
      </div>
      {error ? (
        <Failure error={error} retry={reload} />
      ) : !page ? (
        <Skeleton blocks={2} />
      ) : page.users.length === 0 ? (
        <Placeholder icon={UserRoundSearch} title={words.none} text={view.q && words.noneText} />
      ) : (
        <ul class="entries user-list">
          {page.users.map((listed) => (
            <UserRow key={listed.id} listed={listed} onChanged={reload} />
          ))}
        </ul>
      )}
      {page && (page.starts.length > 0 || page.next_after) && (
        <nav class="user-tools" aria-label={words.pages}>
          <Button
            disabled={page.starts.length === 0}
            onClick={() => setView({ ...view, starts: page.starts.slice(0, -1) })}
          >
            {words.previous}
          </Button>
          <Button
            disabled={!page.next_after}
            onClick={() => setView({ ...view, starts: [...page.starts, page.next_after ?? ""] })}
          >
            {words.next}
          </Button>
        </nav>
      )}
    </Section>
  );
}
