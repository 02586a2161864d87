import { BellRing } from "lucide-preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/errors";
import { t } from "../i18n";
import { deviceName } from "../settings/DeviceSettings";
import { Button } from "../ui/Button";
import { showFailure, showToast } from "../ui/toasts";
import { startPush } from "./push";

function obstacle() {
  if (!isSecureContext) return "insecure";
  if (!("serviceWorker" in navigator && "PushManager" in window)) return "unsupported";
  return Notification.permission === "denied" ? "blocked" : undefined;
}

/** The button that makes this browser a destination, or why it cannot be one. */
export function PushOffer({ onStart }: { onStart(): void }) {
  const { push } = t().notifications;
  const [isBusy, setBusy] = useState(false);

  async function start(): Promise<void> {
    setBusy(true);
    try {
      if ((await Notification.requestPermission()) === "granted") {
        await startPush(deviceName(navigator.userAgent));
        showToast(push.started);
        onStart();
      }
    } catch (error) {
      if (error instanceof ApiError) showFailure(error);
      else showToast(push.noService, { isFailure: true });
    }
    setBusy(false);
  }

  const reason = obstacle();
  return reason ? (
    <p class="hint">{push[reason]}</p>
  ) : (
    <Button kind="primary" icon={BellRing} isBusy={isBusy} onClick={start}>
      {push.start}
    </Button>
  );
}
