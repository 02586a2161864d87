import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { ApiError } from "../api/errors";
import { t } from "../i18n";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import type { Mailbox } from "./types";

const USUAL_PORTS = { tls: 993, starttls: 143 };

function portOf(typed: string): number | null {
  const port = Number(typed);
  if (!typed.trim()) return null;
  if (Number.isInteger(port) && port >= 1 && port <= 65_535) return port;
  const problem = t().newsletters.mailboxes.wrongPort;
  throw new ApiError(422, "VALIDATION_ERROR", problem, { port: problem });
}

export function MailboxEditor({ mailbox, onSaved }: { mailbox?: Mailbox; onSaved(saved: Mailbox): void }) {
  const words = t().newsletters.mailboxes;
  const [security, setSecurity] = useState(mailbox?.security ?? "tls");
  const ownPort = mailbox && mailbox.port !== USUAL_PORTS[mailbox.security] ? String(mailbox.port) : "";

  async function save(values: Values): Promise<void> {
    const body = {
      host: values("host"),
      port: portOf(values("port")),
      security,
      username: values("username"),
      password: values("password"),
      folder: values("folder"),
      takes_lists_only: values("takes_lists_only") === "on",
    };
    const saved = await dataOf(
      mailbox
        ? api.PUT("/api/newsletters/mailboxes/{mailbox_id}", {
            params: { path: { mailbox_id: mailbox.id } },
            body,
          })
        : api.POST("/api/newsletters/mailboxes", { body }),
    );
    closeOverlay();
    onSaved(saved);
  }

  return (
    <Dialog title={mailbox ? words.edit : words.add}>
      <Form onSubmit={save}>
        <div class="field-pair">
          <Field
            name="host"
            label={words.host}
            defaultValue={mailbox?.host}
            placeholder="imap.example.org"
            inputMode="url"
            required
            autofocus
            {...VERBATIM}
          />
          <Field
            name="port"
            label={words.port}
            defaultValue={ownPort}
            placeholder={String(USUAL_PORTS[security])}
            autocomplete="off"
          />
        </div>
        <Choice<Mailbox["security"]>
          label={words.security}
          options={{ tls: "TLS", starttls: "STARTTLS" }}
          value={security}
          onChange={setSecurity}
        />
        <Field
          name="username"
          label={words.username}
          defaultValue={mailbox?.username}
          autocomplete="off"
          required
          {...VERBATIM}
        />
        <Field
          name="password"
          type="password"
          label={words.password}
          hint={mailbox?.has_password ? words.keptPassword : words.passwordHint}
          autocomplete="new-password"
          required={!mailbox?.has_password}
        />
        <Field
          name="folder"
          label={words.folder}
          hint={words.folderHint}
          defaultValue={mailbox?.folder}
          placeholder="INBOX"
          {...VERBATIM}
        />
        <label class="check">
          <input type="checkbox" name="takes_lists_only" defaultChecked={mailbox?.takes_lists_only} />
          {words.listsOnly}
        </label>
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}
