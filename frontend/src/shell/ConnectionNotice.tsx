import { CloudOff } from "lucide-preact";
import { isReachable } from "../api/connection";
import { t } from "../i18n";
import { queueLength } from "../sync/queue";

export function ConnectionNotice() {
  return (
    <div class="connection" role="status">
      {!isReachable.value && (
        <p>
          <CloudOff />
          <span>
            <strong>{navigator.onLine ? t().app.unreachable : t().app.offline}.</strong>{" "}
            {queueLength.value > 0 ? t().app.changesWaiting : t().app.keepReading}
          </span>
        </p>
      )}
    </div>
  );
}
