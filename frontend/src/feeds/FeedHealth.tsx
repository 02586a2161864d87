import "./feeds.css";
import { RefreshCw } from "lucide-preact";
import type { Feed } from "../api/types";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatRelative } from "../i18n/format";
import { isFailing } from "../library/feeds";
import { Button } from "../ui/Button";
import { Popover } from "../ui/Dialog";
import { closeOverlay } from "../ui/overlay";
import { showFeedEditor } from "./dialogs";
import { refreshFeed } from "./subscriptions";

/** For a feed that is failing, or pushed. */
export function FeedHealth({ feed, anchor }: { feed: Feed; anchor: Element }) {
  const words = t().feeds;
  const isWell = feed.is_pushed && !isFailing(feed);
  const when = (time: string | null) => (time ? formatRelative(time) : words.never);
  function retry(): void {
    closeOverlay();
    void refreshFeed(feed);
  }
  return (
    <Popover label={(isWell ? words.aboutPush : words.whyFailing)(feed.name)} anchor={anchor}>
      <div class="health">
        <h2 data-well={isWell}>{isWell ? words.pushed : words.failedTimes(feed.error_count)}</h2>
        <p>{isWell ? words.pushedText : describeFailure(feed.last_error_code, feed.last_error ?? "")}</p>
        {feed.is_pushed && !isWell && <p>{words.stillPushed}</p>}
        <dl>
          <dt>{words.columns.lastSuccess}</dt>
          <dd>{when(feed.last_success_at)}</dd>
          <dt>{isWell ? words.nextCheck : words.nextTry}</dt>
          <dd>{when(feed.next_check_at)}</dd>
        </dl>
        <div class="form-actions">
          <Button icon={RefreshCw} onClick={retry}>
            {isWell ? words.refresh : t().app.tryAgain}
          </Button>
          <Button kind="quiet" onClick={() => showFeedEditor(feed)}>
            {words.edit}
          </Button>
        </div>
      </div>
    </Popover>
  );
}
