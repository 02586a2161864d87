import "./shell.css";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { listenForKeys } from "../commands/keyboard";
import { t } from "../i18n";
import { hasSidebar } from "../lib/media";
import { followAddress } from "../list/current";
import { Player } from "../player/Player";
import { Sidebar } from "../sidebar/Sidebar";
import { Toasts } from "../ui/Toasts";
import { BottomBar } from "./BottomBar";
import { ConnectionNotice } from "./ConnectionNotice";
import { isSidebarHidden } from "./layout";
import { Screen } from "./Screen";

export function Shell() {
  useLayoutEffect(followAddress, []);
  useEffect(listenForKeys, []);
  const showsSidebar = hasSidebar.value && !isSidebarHidden.value;

  return (
    <div class="shell">
      {showsSidebar && (
        <nav class="shell-sidebar" aria-label={t().sidebar.label}>
          <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
            {t().app.skip}
          </button>
          <Sidebar />
        </nav>
      )}
      <ConnectionNotice />
      <main class="shell-main" tabIndex={-1}>
        <Screen />
      </main>
      <Toasts />
      <Player />
      {!hasSidebar.value && <BottomBar />}
    </div>
  );
}
