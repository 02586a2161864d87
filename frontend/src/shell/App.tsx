import { CloudOff } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { phase, start } from "../account/session";
import { hasLanguage, t } from "../i18n";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { overlay } from "../ui/overlay";
import { Placeholder } from "../ui/Placeholder";
import { Shell } from "./Shell";

const RETRY_MS = 3000;

const Entrance = lazy(async () => (await import("../account/Entrance")).Entrance);

export function App() {
  if (!hasLanguage.value || phase.value === "starting") return null;
  if (phase.value === "unreachable") return <Unreachable />;
  if (phase.value === "signed-out") return <Entrance />;
  return (
    <>
      <Shell />
      <Overlay />
    </>
  );
}

const Overlay = () => overlay.value ?? null;

function Unreachable() {
  useEffect(() => {
    const timer = setInterval(start, RETRY_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <main class="whole-screen">
      <Placeholder isPage icon={CloudOff} title={t().app.unreachable} text={t().app.unreachableText}>
        <Button onClick={start}>{t().app.tryAgain}</Button>
      </Placeholder>
    </main>
  );
}
