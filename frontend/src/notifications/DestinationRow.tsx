import { BellRing, MonitorSmartphone, Pencil, Trash2, Webhook } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatRelative } from "../i18n/format";
import { Button, IconButton } from "../ui/Button";
import { showOverlay } from "../ui/overlay";
import { showFailure, showToast } from "../ui/toasts";
import { DestinationDialog } from "./DestinationDialog";
import { endPush } from "./push";
import type { Destination } from "./types";

const ICONS = { push: MonitorSmartphone, ntfy: BellRing, webhook: Webhook };

export function DestinationRow({ destination, reload }: { destination: Destination; reload(): void }) {
  const words = t().notifications;
  const { id, kind, name } = destination;
  const [isTesting, setTesting] = useState(false);
  const request = { params: { path: { destination_id: id } } };
  const Icon = ICONS[kind];

  async function test(): Promise<void> {
    setTesting(true);
    await api
      .POST("/api/notifications/destinations/{destination_id}/test", request)
      .then(() => showToast(words.tested(name)), showFailure);
    setTesting(false);
    reload();
  }

  async function remove(): Promise<void> {
    await api.DELETE("/api/notifications/destinations/{destination_id}", request);
    if (destination.is_this_browser) await endPush();
    showToast(words.removed(name));
  }

  return (
    <li>
      <Icon />
      <div>
        <strong class="truncate">{name}</strong>
        <span class="hint">
          {kind === "push"
            ? words.push[destination.is_this_browser ? "here" : "elsewhere"]
            : `${words.kinds[kind].name} · ${destination.host}`}
        </span>
        <Outcome destination={destination} />
      </div>
      <span class="destination-actions">
        {!destination.needs_address && (
          <Button aria-label={`${words.test} ${name}`} isBusy={isTesting} onClick={test}>
            {words.test}
          </Button>
        )}
        {kind !== "push" && (
          <IconButton
            icon={Pencil}
            label={words.edit(name)}
            onClick={() =>
              showOverlay(<DestinationDialog kind={kind} before={destination} onSaved={reload} />)
            }
          />
        )}
        <IconButton
          icon={Trash2}
          label={words.remove(name)}
          onClick={() => remove().catch(showFailure).then(reload)}
        />
      </span>
    </li>
  );
}

function Outcome({ destination }: { destination: Destination }) {
  const words = t().notifications;
  const { needs_address, last_error, last_error_code, last_failure_at, last_success_at } = destination;
  if (needs_address) return <span class="field-problem">{words.needsAddress}</span>;
  if (last_error && last_failure_at) {
    return (
      <span class="field-problem">
        {words.failed(formatRelative(last_failure_at))} {describeFailure(last_error_code, last_error)}
      </span>
    );
  }
  return (
    <span class="hint">
      {last_success_at ? words.delivered(formatRelative(last_success_at)) : words.unused}
    </span>
  );
}
