import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { Copyable } from "../apps/Copyable";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { pageLanguage } from "./push";
import type { Destination, TypedKind } from "./types";

interface Props {
  kind: TypedKind;
  before?: Destination;
  onSaved(): void;
}

export function DestinationDialog({ kind, before, onSaved }: Props) {
  const words = t().notifications;
  const ofKind = words.kinds[kind];
  const [secret, setSecret] = useState<string>();
  const hasAddress = before?.needs_address === false;

  async function save(values: Values): Promise<void> {
    const [url, token] = [values("url").trim(), values("token").trim()];
    const body = { name: values("name").trim() || ofKind.name, language: pageLanguage() } as const;
    const saved = await dataOf(
      before
        ? api.PATCH("/api/notifications/destinations/{destination_id}", {
            params: { path: { destination_id: before.id } },
            body: { ...body, url: url || undefined, token: token || undefined },
          })
        : api.POST("/api/notifications/destinations", { body: { ...body, kind, url, token } }),
    );
    onSaved();
    if (saved.secret) setSecret(saved.secret);
    else closeOverlay();
  }

  return (
    <Dialog title={before ? words.edit(before.name) : ofKind.add}>
      {secret ? (
        <NewSecret secret={secret} />
      ) : (
        <Form onSubmit={save}>
          <Field
            name="url"
            label={ofKind.address}
            hint={hasAddress ? words.addressKept(before.host) : ofKind.addressHint}
            placeholder={hasAddress ? undefined : ofKind.example}
            inputMode="url"
            autocomplete="off"
            required={!hasAddress}
            autofocus
            {...VERBATIM}
          />
          {kind === "ntfy" && (
            <Field
              name="token"
              label={words.token}
              hint={hasAddress ? words.tokenKept : words.tokenHint}
              autocomplete="off"
              {...VERBATIM}
            />
          )}
          <Field
            name="name"
            label={words.name}
            placeholder={ofKind.name}
            defaultValue={before?.name}
            autocomplete="off"
          />
          <FormActions submit={t().app.save} />
        </Form>
      )}
    </Dialog>
  );
}

function NewSecret({ secret }: { secret: string }) {
  const words = t().notifications;
  const intro = useRef<HTMLParagraphElement>(null);
  // The form that had the focus is gone.
  useLayoutEffect(() => intro.current?.focus(), []);
  return (
    <div class="form webhook-secret">
      <p ref={intro} tabIndex={-1}>
        {words.secretIntro}
      </p>
      <ul class="entries">
        <Copyable label={words.secret} text={secret} />
      </ul>
      <p>
        <Button kind="primary" onClick={closeOverlay}>
          {t().apps.done}
        </Button>
      </p>
    </div>
  );
}
