import "../ui/page.css";
import "./sharing.css";
import { ArrowUpRight } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { Copyable } from "../apps/Copyable";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { NEW_TAB } from "../lib/addresses";
import { loadLabels } from "../library/labels";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { closeOverlay } from "../ui/overlay";
import { Failure, Skeleton } from "../ui/Placeholder";
import { showToast } from "../ui/toasts";
import { type Share, withheldCount } from "./share";

const PATH = "/api/labels/{label_id}/share";

export function ShareDialog({ labelId, name }: { labelId: number; name: string }) {
  const params = { path: { label_id: labelId } };
  const { value, error, reload } = useLoaded(() => dataOf(api.GET(PATH, { params })));
  return (
    <Dialog title={t().sharing.title(name)}>
      {value ? <Sharing loaded={value} /> : error ? <Failure error={error} retry={reload} /> : <Skeleton />}
    </Dialog>
  );
}

function Sharing({ loaded }: { loaded: Share }) {
  const words = t().sharing;
  const [share, setShare] = useState(loaded);
  const [outcome, setOutcome] = useState<{ isBusy?: boolean; error?: unknown; notice?: string }>({});
  const params = { path: { label_id: share.label_id } };
  const isPublished = share.status === "published";
  const addresses = useRef<HTMLUListElement>(null);
  // The Publish button goes, and the focus must not be lost with it.
  useLayoutEffect(() => {
    if (isPublished && loaded.status !== "published") addresses.current?.querySelector("button")?.focus();
  }, [isPublished]);

  async function change(work: () => Promise<unknown>, notice?: string): Promise<void> {
    if (outcome.isBusy) return;
    setOutcome({ isBusy: true });
    try {
      await work();
      setOutcome({ notice });
    } catch (error) {
      setShare(share);
      setOutcome({ error });
    }
  }

  const publish = ({ shows_highlights, shows_notes }: Share) =>
    change(async () => {
      setShare({ ...share, shows_highlights, shows_notes });
      setShare(await dataOf(api.PUT(PATH, { params, body: { shows_highlights, shows_notes } })));
      if (!isPublished) await loadLabels();
    });
  const renew = () =>
    change(async () => setShare(await dataOf(api.POST(`${PATH}/renew`, { params }))), words.renewed);
  const stop = () =>
    change(async () => {
      await api.DELETE(PATH, { params });
      closeOverlay();
      showToast(words.stopped(share.label));
      await loadLabels();
    });

  const option = (name: "shows_highlights" | "shows_notes", label: string) => (
    <label class="check">
      <input
        type="checkbox"
        checked={share[name]}
        onClick={(event) => outcome.isBusy && event.preventDefault()}
        onChange={({ currentTarget }) =>
          (isPublished ? publish : setShare)({ ...share, [name]: currentTarget.checked })
        }
      />
      {label}
    </label>
  );

  return (
    <div class="sharing">
      {share.status === "paused" && <p class="sharing-box">{words.paused}</p>}
      <p class="hint">{words.intro}</p>
      {isPublished &&
        (share.url && share.feed_url ? (
          <ul class="entries" ref={addresses}>
            <Copyable label={words.page} text={share.url} />
            <Copyable label={words.feed} text={share.feed_url} />
          </ul>
        ) : (
          <Problem>{words.lost}</Problem>
        ))}
      <div>
        {option("shows_highlights", words.highlights)}
        {option("shows_notes", words.notes)}
      </div>
      <Contents share={share} />
      {outcome.error !== undefined && <Problem>{describeError(outcome.error)}</Problem>}
      <p class="hint sharing-notice" role="status">
        {outcome.notice}
      </p>
      <div class="form-actions">
        {!isPublished && (
          <Button kind="primary" isBusy={outcome.isBusy} onClick={() => publish(share)}>
            {words.publish}
          </Button>
        )}
        {isPublished && share.url && (
          <a class="button" data-kind="primary" href={share.url} {...NEW_TAB}>
            {words.open}
            <ArrowUpRight />
          </a>
        )}
        {isPublished && <Button onClick={renew}>{words.renew}</Button>}
        {share.status !== "private" && (
          <Button kind="danger" onClick={stop}>
            {words.stop}
          </Button>
        )}
      </div>
    </div>
  );
}

function Contents({ share }: { share: Share }) {
  const words = t().sharing;
  const reasons = Object.entries(share.withheld) as [keyof Share["withheld"], number][];
  const withheld = withheldCount(share);
  return (
    <div class="sharing-box">
      <p>
        <strong>{(share.status === "published" ? words.shown : words.wouldShow)(share.shown)}</strong>{" "}
        {share.without_text > 0 && words.withoutText(share.without_text)}
      </p>
      {withheld > 0 && (
        <div>
          <strong>{words.withheld(withheld)}</strong>
          <ul>
            {reasons.map(
              ([reason, count]) => count > 0 && <li key={reason}>{words.reasons[reason](count)}</li>,
            )}
          </ul>
        </div>
      )}
    </div>
  );
}
