import { api } from "../api/client";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { feedsById } from "../library/feeds";
import { Button } from "../ui/Button";
import { Section } from "../ui/Page";
import { showFailure } from "../ui/toasts";
import type { Sender } from "./types";
import { Unsubscribe } from "./Unsubscribe";

/** Only once the app knows the feed: it leaves the view of one that it does not. */
const hrefOf = ({ feed_id: id }: Sender) => (id && feedsById.value.has(id) ? `/feed/${id}` : undefined);

export function Senders({ senders, reload }: { senders: Sender[]; reload(): void }) {
  const { newsletters } = t();
  const words = newsletters.senders;

  function follow({ id }: Sender): void {
    const params = { path: { sender_id: id } };
    void api.POST("/api/newsletters/senders/{sender_id}/follow", { params }).then(reload, showFailure);
  }

  return (
    <Section title={words.title} intro={senders.length ? words.intro : words.none}>
      {senders.length > 0 && (
        <ul class="entries newsletter-senders" aria-label={words.title}>
          {senders.map((sender) => (
            <li key={sender.id}>
              <a href={hrefOf(sender)} class="newsletter-sender">
                <strong class="truncate" dir="auto">
                  {sender.name}
                </strong>
                {sender.address !== sender.name && <span class="hint">{sender.address}</span>}
                <span class="hint">
                  {sender.feed_id
                    ? newsletters.lastMail(formatRelative(sender.last_mail_at))
                    : words.left(sender.refused)}
                </span>
              </a>
              <span class="newsletter-actions">
                {!sender.feed_id && <Button onClick={() => follow(sender)}>{words.follow}</Button>}
                <Unsubscribe sender={sender} class="button" />
              </span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
