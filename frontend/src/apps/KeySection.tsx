import { KeyRound } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Key, NewKey } from "../api/types";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { Button } from "../ui/Button";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { Section } from "../ui/Page";
import { showFailure, showToast } from "../ui/toasts";

interface Props {
  kind: Key["kind"];
  keys: Key[];
  reload(): void;
  /** Serves when no name is typed. Without it, a name is required. */
  defaultName?: string;
  /** Shown beside the name, and again above the set-up text. */
  chooser?: ComponentChildren;
  setUp(secret: string): ComponentChildren;
}

/** The keys of one kind, and the form for another. A new secret is kept nowhere but in this state. */
export function KeySection({ kind, keys, reload, defaultName, chooser, setUp }: Props) {
  const { apps } = t();
  const words = apps.kinds[kind];
  const [created, setCreated] = useState<NewKey>();
  const slot = useRef<HTMLDivElement>(null);
  // The form and the secret replace each other, and the focus must not be lost with them.
  const wasShown = useRef(false);
  useLayoutEffect(() => {
    if (created || wasShown.current) slot.current?.querySelector<HTMLElement>("h3, [type=submit]")?.focus();
    wasShown.current = created !== undefined;
  }, [created]);

  async function create(values: Values): Promise<void> {
    const body = { kind, name: values("name").trim() || (defaultName ?? "") };
    setCreated(await dataOf(api.POST("/api/keys", { body })));
    reload();
  }

  async function revoke({ id, name }: Key): Promise<void> {
    await api.DELETE("/api/keys/{key_id}", { params: { path: { key_id: id } } });
    setCreated((shown) => (shown?.key.id === id ? undefined : shown));
    showToast(apps.revoked(name));
  }

  function finish(): void {
    setCreated(undefined);
    // The app may have signed in meanwhile.
    reload();
  }

  const listed = keys.filter((key) => key.kind === kind).reverse();
  return (
    <Section title={words.title} intro={words.intro}>
      <div ref={slot}>
        {created ? (
          <div class="new-key">
            <header>
              <h3 tabIndex={-1}>{words.ready(created.key.name)}</h3>
              <p class="hint">{apps.shownOnce}</p>
            </header>
            {chooser}
            {setUp(created.secret)}
            <p>
              <Button kind="primary" onClick={finish}>
                {apps.done}
              </Button>
            </p>
          </div>
        ) : (
          <Form onSubmit={create}>
            {chooser}
            <Field
              name="name"
              label={words.name}
              placeholder={defaultName}
              required={!defaultName}
              autocomplete="off"
            />
            <FormActions submit={words.create} />
          </Form>
        )}
      </div>
      {listed.length > 0 && (
        <ul class="entries" aria-label={words.title}>
          {listed.map((key) => (
            <KeyRow key={key.id} entry={key} onRevoke={() => revoke(key).catch(showFailure).then(reload)} />
          ))}
        </ul>
      )}
    </Section>
  );
}

function KeyRow({ entry, onRevoke }: { entry: Key; onRevoke(): void }) {
  const { apps, devices } = t();
  return (
    <li>
      <KeyRound />
      <div>
        <strong class="truncate">{entry.name}</strong>
        <span class="hint key-dates">
          <span>
            {entry.last_used_at ? devices.lastUsed(formatRelative(entry.last_used_at)) : apps.neverUsed}
          </span>
          <span>{apps.created(formatRelative(entry.created_at))}</span>
        </span>
      </div>
      <Button aria-label={`${apps.revoke} ${entry.name}`} onClick={onRevoke}>
        {apps.revoke}
      </Button>
    </li>
  );
}
