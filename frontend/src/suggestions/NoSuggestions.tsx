import { Sparkles, Star } from "lucide-preact";
import { t } from "../i18n";
import { tally } from "../library/counts";
import { Placeholder } from "../ui/Placeholder";

export function NoSuggestions() {
  const words = t().suggestions;
  const why =
    tally.value.favourites === 0
      ? { icon: Star, title: words.noFavourites, text: words.noFavouritesText }
      : { icon: Sparkles, title: words.none, text: words.noneText };
  return (
    <Placeholder {...why}>
      <a class="button" href="/unread">
        {t().app.goToUnread}
      </a>
    </Placeholder>
  );
}
