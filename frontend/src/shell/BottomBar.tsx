import { Bookmark, CirclePlus, FolderOpen, Inbox, Search } from "lucide-preact";
import { t } from "../i18n";
import { isPhone } from "../lib/media";
import { place } from "../lib/router";
import { readingRoute } from "../list/route";

export function BottomBar() {
  const route = readingRoute.value;
  // The reader brings its own bar.
  if (isPhone.value && route?.articleId) return null;

  const tabs = [
    { href: "/browse", icon: FolderOpen, label: t().sidebar.label },
    { href: "/unread", icon: Inbox, label: t().views.unread },
    { href: "/saved", icon: Bookmark, label: t().views.saved },
    { href: "/all?q=", icon: Search, label: t().search.label },
    { href: "/add", icon: CirclePlus, label: t().add.short },
  ];
  const here = route?.search ? "/all?q=" : route ? `/${route.view.kind}` : place.value.path;
  const current = tabs.find(({ href }) => href === here) ?? tabs[0];

  return (
    <nav class="bottom-bar" aria-label={t().app.sections}>
      {tabs.map((tab) => (
        <a key={tab.href} href={tab.href} aria-current={tab === current ? "page" : undefined}>
          <tab.icon />
          {tab.label}
        </a>
      ))}
    </nav>
  );
}
