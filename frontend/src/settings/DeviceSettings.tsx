import { KeyRound, LogOut, Monitor, Smartphone } from "lucide-preact";
import { signOut } from "../account/session";
import { api, dataOf } from "../api/client";
import type { Session } from "../api/types";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { Button, IconButton } from "../ui/Button";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { showFailure } from "../ui/toasts";

// The first match wins: every browser also claims to be those after it.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
};

export function deviceName(agent: string): string {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([, pattern]) => pattern.test(agent))?.[0],
  );
  return browser && system ? t().devices.browserOn(browser, system) : agent || t().devices.unknown;
}

export function DeviceSettings() {
  const { devices } = t();
  const { value: sessions, error, reload } = useLoaded(() => dataOf(api.GET("/api/auth/sessions")));
  const end = ({ id }: Session) =>
    api
      .DELETE("/api/auth/sessions/{session_id}", { params: { path: { session_id: id } } })
      .then(reload, showFailure);

  return (
    <>
      <Section title={devices.title} intro={devices.intro}>
        {sessions ? (
          <ul class="entries">
            {sessions.map((session) => (
              <Device key={session.id} session={session} onEnd={() => end(session)} />
            ))}
          </ul>
        ) : error ? (
          <Failure error={error} retry={reload} />
        ) : (
          <Skeleton />
        )}
      </Section>
      <Section title={devices.everywhere} intro={devices.everywhereText}>
        <p>
          <Button kind="danger" onClick={() => signOut({ everywhere: true }).catch(showFailure)}>
            {devices.everywhere}
          </Button>
        </p>
      </Section>
    </>
  );
}

function Device({ session, onEnd }: { session: Session; onEnd(): void }) {
  const { devices } = t();
  const agent = session.user_agent ?? "";
  const Icon = session.kind === "bearer" ? KeyRound : /Mobile/.test(agent) ? Smartphone : Monitor;
  return (
    <li>
      <Icon />
      <div>
        <strong class="truncate">{deviceName(agent)}</strong>
        <span class="facts">
          {session.address && <span>{session.address}</span>}
          <span>{devices.lastUsed(formatRelative(session.last_used_at))}</span>
        </span>
      </div>
      {session.is_current ? (
        <span class="badge">{devices.current}</span>
      ) : (
        <IconButton icon={LogOut} label={devices.signOut(deviceName(agent))} onClick={onEnd} />
      )}
    </li>
  );
}
