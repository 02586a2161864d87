import "./newsletters.css";
import { useEffect } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { feeds } from "../library/feeds";
import { useLoaded } from "../ui/hooks";
import { Failure, Skeleton } from "../ui/Placeholder";
import { Addresses } from "./Addresses";
import { Mailboxes } from "./Mailboxes";
import { Senders } from "./Senders";

const WHILE_CHECKING_MS = 1500;

async function load() {
  const [own, senders] = await Promise.all([
    dataOf(api.GET("/api/newsletters")),
    dataOf(api.GET("/api/newsletters/senders")),
  ]);
  return { ...own, senders };
}

export function NewsletterSettings() {
  // A new sender is a new feed, of which the server tells us.
  const { value, error, reload } = useLoaded(load, feeds.value.length);
  useEffect(() => {
    if (!value?.mailboxes.some((mailbox) => mailbox.is_checking)) return;
    const timer = setTimeout(reload, WHILE_CHECKING_MS);
    return () => clearTimeout(timer);
  }, [value]);

  if (!value) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;
  return (
    <>
      <Addresses hasDomain={value.domain !== null} addresses={value.addresses} reload={reload} />
      <Mailboxes mailboxes={value.mailboxes} reload={reload} />
      <Senders senders={value.senders} reload={reload} />
    </>
  );
}
