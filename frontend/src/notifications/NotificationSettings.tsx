import "./notifications.css";
import { Plus } from "lucide-preact";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { useLoaded } from "../ui/hooks";
import { showOverlay } from "../ui/overlay";
import { Section } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { ChosenFeeds } from "./ChosenFeeds";
import { loadDestinations } from "./choosing";
import { DestinationDialog } from "./DestinationDialog";
import { DestinationRow } from "./DestinationRow";
import { PushOffer } from "./PushOffer";

export function NotificationSettings() {
  const words = t().notifications;
  const { value: destinations, error, reload } = useLoaded(loadDestinations);
  if (!destinations) return error ? <Failure error={error} retry={reload} /> : <Skeleton />;

  return (
    <>
      <Section title={words.destinations} intro={words.destinationsIntro}>
        {destinations.length > 0 && (
          <ul class="entries destinations" aria-label={words.destinations}>
            {destinations.map((destination) => (
              <DestinationRow key={destination.id} destination={destination} reload={reload} />
            ))}
          </ul>
        )}
        <div class="destination-adders">
          {!destinations.some((destination) => destination.is_this_browser) && <PushOffer onStart={reload} />}
          {(["ntfy", "webhook"] as const).map((kind) => (
            <Button
              key={kind}
              icon={Plus}
              onClick={() => showOverlay(<DestinationDialog kind={kind} onSaved={reload} />)}
            >
              {words.kinds[kind].add}
            </Button>
          ))}
        </div>
      </Section>
      <ChosenFeeds />
    </>
  );
}
