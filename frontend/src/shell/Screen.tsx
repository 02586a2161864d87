import { computed } from "@preact/signals";
import { Compass } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { t } from "../i18n";
import { hasSidebar } from "../lib/media";
import { navigate, place } from "../lib/router";
import { tally } from "../library/counts";
import { feeds } from "../library/feeds";
import { homePath } from "../library/views";
import { currentList } from "../list/current";
import { readingRoute } from "../list/route";
import { Sidebar } from "../sidebar/Sidebar";
import { useTitle } from "../ui/hooks";
import { lazy } from "../ui/lazy";
import { Placeholder } from "../ui/Placeholder";
import { Reading } from "./Reading";

const Welcome = lazy(async () => (await import("../add/Welcome")).Welcome);
const AddPage = lazy(async () => (await import("../add/AddPage")).AddPage);
const ImportPage = lazy(async () => (await import("../imports/ImportPage")).ImportPage);
const HighlightsPage = lazy(async () => (await import("../highlights/HighlightsPage")).HighlightsPage);
const FeedsPage = lazy(async () => (await import("../feeds/FeedsPage")).FeedsPage);
const SettingsPage = lazy(async () => (await import("../settings/SettingsPage")).SettingsPage);

/** Every screen but the views, which list/route.ts reads. */
const PAGES: [RegExp, (part?: string) => VNode][] = [
  [/^\/(?:setup|register)?$/, () => <Home />],
  [/^\/browse$/, () => (hasSidebar.value ? <Home /> : <Browse />)],
  [/^\/(?:add|save)$/, () => <AddPage />],
  [/^\/highlights$/, () => <HighlightsPage />],
  [/^\/feeds$/, () => <FeedsPage />],
  [/^\/imports\/(\d{1,15})$/, (id) => <ImportPage key={id} id={Number(id)} />],
  [/^\/settings(?:\/([a-z-]+))?$/, (section) => <SettingsPage section={section} />],
];

const isLibraryEmpty = computed(() => feeds.value.length === 0 && tally.value.all === 0);

export function Screen() {
  const route = readingRoute.value;
  if (route) {
    if (isLibraryEmpty.value) return <Welcome />;
    return currentList.value ? <Reading route={route} list={currentList.value} /> : <NotFound />;
  }
  for (const [pattern, page] of PAGES) {
    const match = pattern.exec(place.value.path);
    if (match) return page(match[1]);
  }
  return <NotFound />;
}

function Home() {
  useLayoutEffect(() => navigate(homePath(), { replace: true }), []);
  return null;
}

function Browse() {
  useTitle(t().sidebar.label);
  return (
    <div class="browse">
      <h1 class="visually-hidden">{t().sidebar.label}</h1>
      <Sidebar />
    </div>
  );
}

function NotFound() {
  useTitle(t().app.notFound);
  return (
    <Placeholder isPage icon={Compass} title={t().app.notFound} text={t().app.notFoundText}>
      <a class="button" href="/unread">
        {t().app.goToUnread}
      </a>
    </Placeholder>
  );
}
