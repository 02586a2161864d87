import { Check, MailX } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { NEW_TAB, openInNewTab } from "../lib/addresses";
import { useLoaded } from "../ui/hooks";
import { showToast } from "../ui/toasts";
import type { Sender } from "./types";

export function UnsubscribeFromFeed({ feedId }: { feedId: number }) {
  const query = { feed_id: feedId };
  const { value } = useLoaded(
    () => dataOf(api.GET("/api/newsletters/senders", { params: { query } })),
    feedId,
  );
  return value?.[0] ? <Unsubscribe sender={value[0]} /> : null;
}

/** By the best way that the sender offers: one click, else their page, else a message to them. */
export function Unsubscribe({ sender, class: look }: { sender: Sender; class?: string }) {
  const words = t().newsletters.senders;
  const [state, setState] = useState<"busy" | "done">();
  const { unsubscribe_url: url, unsubscribe_mailto: mailto, name } = sender;
  const isDone = state === "done" || sender.unsubscribed_at !== null;

  async function ask(): Promise<void> {
    if (state || isDone) return;
    setState("busy");
    try {
      const params = { path: { sender_id: sender.id } };
      await api.POST("/api/newsletters/senders/{sender_id}/unsubscribe", { params });
      setState("done");
      showToast(words.asked(name));
    } catch (error) {
      setState(undefined);
      const action = url ? { label: words.openPage, run: () => openInNewTab(url) } : undefined;
      showToast(describeError(error), { isFailure: true, action });
    }
  }

  if (sender.is_one_click) {
    return (
      <button
        type="button"
        class={look}
        title={isDone ? undefined : words.byOneClick(name)}
        aria-disabled={isDone || state === "busy"}
        onClick={ask}
      >
        {state === "busy" ? <span class="spinner" /> : isDone ? <Check /> : <MailX />}
        {isDone ? words.unsubscribed : words.unsubscribe}
      </button>
    );
  }
  const href = url ?? mailto;
  return href ? (
    <a class={look} href={href} title={url ? words.byPage(name) : words.byMail(name)} {...(url && NEW_TAB)}>
      <MailX />
      {words.unsubscribe}
    </a>
  ) : null;
}
