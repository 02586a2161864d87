import "./feed-icon.css";
import { useState } from "preact/hooks";
import type { Feed } from "../api/types";

// Brick, rust, ochre, olive, moss, teal, slate and plum.
const HUES = [25, 50, 80, 115, 150, 205, 255, 335];

type Source = Pick<Feed, "name"> & Partial<Pick<Feed, "icon" | "icon_url">>;

/** The reader's own icon, or else the site's, or else the feed's initial in a colour of its own. */
export function FeedIcon({ feed }: { feed: Source }) {
  const [broken, setBroken] = useState<string>();
  const emoji = feed.icon && !/^https?:/i.test(feed.icon) ? feed.icon : undefined;
  const address = feed.icon_url;

  if (emoji) return <span class="feed-icon" aria-hidden="true" data-emoji={emoji} />;

  if (address && address !== broken) {
    return (
      <img
        class="feed-icon"
        src={address}
        alt=""
        loading="lazy"
        draggable={false}
        onError={() => setBroken(address)}
      />
    );
  }

  const initial = /[\p{L}\p{N}]/u.exec(feed.name.replace(/^(the|le|la|les) /i, ""))?.[0] ?? "·";
  const hash = [...feed.name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 7);
  const hue = HUES[hash % HUES.length];
  return <span class="feed-icon" aria-hidden="true" data-initial={initial} style={{ "--hue": hue }} />;
}
