import { Ellipsis, Inbox, Pencil, Plus, RefreshCw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatRelative } from "../i18n/format";
import { Button } from "../ui/Button";
import { MenuButton } from "../ui/Menu";
import { showOverlay } from "../ui/overlay";
import { Section } from "../ui/Page";
import { showFailure, showToast } from "../ui/toasts";
import { MailboxEditor } from "./MailboxEditor";
import type { Mailbox } from "./types";

const paramsOf = (id: number) => ({ params: { path: { mailbox_id: id } } });

export function Mailboxes({ mailboxes, reload }: { mailboxes: Mailbox[]; reload(): void }) {
  const words = t().newsletters.mailboxes;
  const [checkedIds, setCheckedIds] = useState<number[]>([]);

  async function check(id: number): Promise<void> {
    setCheckedIds((ids) => [...ids, id]);
    await api.POST("/api/newsletters/mailboxes/{mailbox_id}/check", paramsOf(id)).catch(showFailure);
    setCheckedIds((ids) => ids.filter((other) => other !== id));
    reload();
  }

  function edit(mailbox?: Mailbox): void {
    const onSaved = ({ id }: Mailbox) => {
      reload();
      void check(id);
    };
    showOverlay(<MailboxEditor mailbox={mailbox} onSaved={onSaved} />);
  }

  function remove({ id, username }: Mailbox): void {
    void api
      .DELETE("/api/newsletters/mailboxes/{mailbox_id}", paramsOf(id))
      .then(() => showToast(words.removed(username)), showFailure)
      .then(reload);
  }

  return (
    <Section title={words.title} intro={words.intro}>
      {mailboxes.length > 0 && (
        <ul class="entries" aria-label={words.title}>
          {mailboxes.map((mailbox) => (
            <li key={mailbox.id}>
              <Inbox />
              <div>
                <strong class="truncate">{mailbox.username}</strong>
                <span class="hint">
                  {mailbox.host} · {mailbox.folder}
                </span>
                <Status
                  mailbox={mailbox}
                  isChecking={mailbox.is_checking || checkedIds.includes(mailbox.id)}
                />
              </div>
              <MenuButton
                icon={Ellipsis}
                label={t().newsletters.optionsFor(mailbox.username)}
                items={() => [
                  [
                    mailbox.has_password && {
                      label: words.check,
                      icon: RefreshCw,
                      run: () => check(mailbox.id),
                    },
                    { label: words.edit, icon: Pencil, run: () => edit(mailbox) },
                  ],
                  [{ label: words.remove, icon: Trash2, isDanger: true, run: () => remove(mailbox) }],
                ]}
              />
            </li>
          ))}
        </ul>
      )}
      <p>
        <Button icon={Plus} onClick={() => edit()}>
          {words.add}
        </Button>
      </p>
    </Section>
  );
}

function Status({ mailbox, isChecking }: { mailbox: Mailbox; isChecking: boolean }) {
  const words = t().newsletters.mailboxes;
  const { error, last_success_at: readAt, skipped } = mailbox;
  const failure = error && describeFailure(mailbox.error_code, error);
  const problem = !isChecking && (mailbox.has_password ? failure : words.needsPassword);
  const state = isChecking || !readAt ? words.checking : words.checked(formatRelative(readAt));
  return (
    <span role="status" class={problem ? "field-problem" : "hint"}>
      {problem || state} {skipped > 0 && words.skipped(skipped)}
    </span>
  );
}
