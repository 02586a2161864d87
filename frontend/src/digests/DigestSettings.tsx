import { useEffect } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { Problem } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { Delivery } from "./Delivery";
import { DigestForm } from "./DigestForm";

const WHILE_SENDING_MS = 700;
const WHILE_WAITING_MS = 4000;

export function DigestSettings() {
  const words = t().digests;
  const { value: status, error, reload } = useLoaded(() => dataOf(api.GET("/api/digest")));

  // The mail leaves, and its link is opened, elsewhere.
  useEffect(() => {
    const last = status?.last_delivery;
    if (last?.status !== "waiting" && status?.confirmation !== "asked") return;
    const isSending = last?.status === "waiting" && !last.error;
    const timer = setTimeout(reload, isSending ? WHILE_SENDING_MS : WHILE_WAITING_MS);
    return () => clearTimeout(timer);
  }, [status]);

  if (!status) return error ? <Failure error={error} retry={reload} /> : <Skeleton blocks={2} />;
  return (
    <>
      <Section title={words.title} intro={words.intro}>
        {!status.has_smtp && <Problem>{words.noSmtp}</Problem>}
        <DigestForm status={status} onSaved={reload} />
      </Section>
      {status.has_smtp && status.email && <Delivery status={status} onSent={reload} />}
    </>
  );
}
