import { t } from "../i18n";
import { useLoaded } from "../ui/hooks";
import { loadDestinations, loadNotifyingFeeds } from "./choosing";

interface Props {
  feedId: number;
  /** Undefined until it is touched. */
  choice: boolean | undefined;
  onChange(notifies: boolean): void;
}

export function NotifySwitch({ feedId, choice, onChange }: Props) {
  const words = t().notifications;
  const { value } = useLoaded(() => Promise.all([loadNotifyingFeeds(), loadDestinations()]));
  const [chosen, destinations] = value ?? [];
  const notifies = choice ?? chosen?.includes(feedId) ?? false;
  return (
    <div>
      <label class="check">
        <input
          type="checkbox"
          checked={notifies}
          disabled={!chosen}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
        {words.notifyMe}
      </label>
      {notifies && destinations?.every((destination) => destination.needs_address) && (
        <p class="hint">{words.nowhereYet}</p>
      )}
    </div>
  );
}
