import { Ellipsis, TriangleAlert } from "lucide-preact";
import type { Feed } from "../api/types";
import { showFeedHealth } from "../feeds/dialogs";
import { feedMenu } from "../feeds/menus";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { FeedIcon } from "../library/FeedIcon";
import { isFailing } from "../library/feeds";
import { IconButton } from "../ui/Button";
import { MenuButton } from "../ui/Menu";
import { dragFeed, openRowMenu } from "./drag";
import { ViewLink } from "./ViewLink";

export function FeedRow({ feed }: { feed: Feed }) {
  return (
    <li class="source" data-paused={!feed.is_active} onContextMenu={openRowMenu} {...dragFeed(feed)}>
      <ViewLink view={{ kind: "feed", id: feed.id }} name={feed.name} icon={<FeedIcon feed={feed} />} />
      {isFailing(feed) && (
        <IconButton
          class="source-warning"
          icon={TriangleAlert}
          label={t().feeds.whyFailing(feed.name)}
          title={describeFailure(feed.last_error_code, feed.last_error ?? "")}
          onClick={(event) => showFeedHealth(feed, event.currentTarget)}
        />
      )}
      <MenuButton
        class="source-menu"
        icon={Ellipsis}
        label={t().app.actionsFor(feed.name)}
        items={(anchor) => feedMenu(feed, anchor)}
      />
    </li>
  );
}
