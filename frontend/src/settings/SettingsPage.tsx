import "./settings.css";
import { user } from "../account/session";
import { t } from "../i18n";
import { WaysIn } from "../saving/WaysIn";
import { hasSummaries } from "../summaries/store";
import { lazy } from "../ui/lazy";
import { Page } from "../ui/Page";
import { AccountSettings } from "./AccountSettings";
import { AppearanceSettings } from "./AppearanceSettings";
import { DeviceSettings } from "./DeviceSettings";
import { TransferSettings } from "./TransferSettings";

/** In the order of their tabs. Each has its name as the end of its address. */
const SECTIONS = {
  appearance: AppearanceSettings,
  account: AccountSettings,
  devices: DeviceSettings,
  apps: lazy(async () => (await import("../apps/AppSettings")).AppSettings),
  saving: WaysIn,
  rules: lazy(async () => (await import("../rules/RuleSettings")).RuleSettings),
  newsletters: lazy(async () => (await import("../newsletters/NewsletterSettings")).NewsletterSettings),
  notifications: lazy(
    async () => (await import("../notifications/NotificationSettings")).NotificationSettings,
  ),
  sharing: lazy(async () => (await import("../sharing/ShareSettings")).ShareSettings),
  summaries: lazy(async () => (await import("../summaries/SummarySettings")).SummarySettings),
  digests: lazy(async () => (await import("../digests/DigestSettings")).DigestSettings),
  transfer: TransferSettings,
  users: lazy(async () => (await import("../admin/UserSettings")).UserSettings),
  forms: lazy(async () => (await import("../forms/FormSettings")).FormSettings),
  health: lazy(async () => (await import("../admin/HealthSettings")).HealthSettings),
};
const NAMES = Object.keys(SECTIONS) as (keyof typeof SECTIONS)[];
const isForAdmins = (name: (typeof NAMES)[number]) =>
  ["users", "forms", "health"].includes(name) || (name === "summaries" && !hasSummaries());

export function SettingsPage({ section }: { section?: string }) {
  const { settings } = t();
  const names = NAMES.filter((name) => user.value?.is_admin || !isForAdmins(name));
  const current = names.find((name) => name === section) ?? "appearance";
  const Current = SECTIONS[current];
  return (
    <Page title={settings.title}>
      <nav class="tabs" aria-label={settings.title}>
        {names.map((name) => (
          <a key={name} href={`/settings/${name}`} aria-current={name === current ? "page" : undefined}>
            {settings.sections[name]}
          </a>
        ))}
      </nav>
      <Current />
    </Page>
  );
}
