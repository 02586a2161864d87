import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Feed } from "../api/types";
import { t } from "../i18n";
import { putFeeds } from "../library/feeds";
import { setNotifying } from "../notifications/choosing";
import { NotifySwitch } from "../notifications/NotifySwitch";
import { Button } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { CredentialFields, credentialsFrom } from "./Credentials";
import { FolderSelect, folderFrom } from "./FolderSelect";
import { unsubscribe } from "./subscriptions";

export function FeedEditor({ feed }: { feed: Feed }) {
  const words = t().feeds;
  const icon = feed.icon ?? "";
  const [fullText, setFullText] = useState(feed.full_text);
  const [notifies, setNotifies] = useState<boolean>();

  async function save(values: Values): Promise<void> {
    // Only what was edited is sent: an untouched name goes on following the publisher's.
    const edited = (name: string, before: string) => {
      const typed = values(name).trim();
      return typed === before ? undefined : typed || null;
    };
    const fetching = {
      feed_url: edited("feed_url", feed.feed_url) ?? undefined,
      full_text: fullText === feed.full_text ? undefined : fullText,
      selector: edited("selector", feed.selector ?? ""),
      credentials: credentialsFrom(values) ?? (values("forget") ? null : undefined),
    };
    const body = {
      name: edited("name", feed.name),
      icon: edited("icon", icon),
      category_id: await folderFrom(values),
      ...(!feed.is_local && fetching),
    };
    putFeeds([
      await dataOf(api.PATCH("/api/feeds/{feed_id}", { params: { path: { feed_id: feed.id } }, body })),
    ]);
    if (notifies !== undefined) await setNotifying(feed.id, notifies);
    closeOverlay();
  }

  function leave(): void {
    closeOverlay();
    unsubscribe([feed]);
  }

  return (
    <Dialog title={words.edit}>
      <Form onSubmit={save}>
        <Field name="name" label={words.name} hint={words.nameHint} defaultValue={feed.name} autofocus />
        <FolderSelect initial={feed.category?.id} />
        <Field name="icon" label={words.icon} hint={words.iconHint} defaultValue={icon} {...VERBATIM} />
        <NotifySwitch feedId={feed.id} choice={notifies} onChange={setNotifies} />
        {!feed.is_local && (
          <>
            <Field
              name="feed_url"
              label={words.address}
              hint={feed.warning ?? undefined}
              inputMode="url"
              defaultValue={feed.feed_url}
              required
              {...VERBATIM}
            />
            <Choice
              label={words.fullText}
              options={words.fullTexts}
              value={fullText}
              onChange={(choice) => setFullText(choice)}
            />
            <Field
              name="selector"
              label={words.selector}
              hint={words.selectorHint}
              defaultValue={feed.selector ?? ""}
              {...VERBATIM}
            />
            <CredentialFields summary={feed.has_credentials ? words.credentials.replace : t().add.private}>
              {feed.has_credentials && (
                <label class="check">
                  <input type="checkbox" name="forget" />
                  {words.credentials.forget}
                </label>
              )}
            </CredentialFields>
          </>
        )}
        <FormActions submit={t().app.save}>
          <Button kind="danger" onClick={leave}>
            {words.unsubscribe}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
