import { Ban, Ellipsis, LockOpen, Shield, ShieldOff, Trash2 } from "lucide-preact";
import { setUser, user } from "../account/session";
import { api } from "../api/client";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { MenuButton, type MenuGroups } from "../ui/Menu";
import { showOverlay } from "../ui/overlay";
import { showFailure, showToast } from "../ui/toasts";
import { ConfirmDialog } from "./dialogs";
import type { ListedUser, StandingChange } from "./types";

interface Props {
  listed: ListedUser;
  onChanged(): void;
}

export function UserRow(props: Props) {
  const words = t().users;
  const { id, username, email, status, is_admin, last_seen_at, feeds, articles } = props.listed;
  return (
    <li>
      <div>
        <span class="user-name">
          <strong dir="auto">{username}</strong>
          {id === user.value?.id && <span class="badge">{words.you}</span>}
          {is_admin && <span class="badge">{words.admin}</span>}
          {status !== "active" && <span class="badge badge-danger">{words.statuses[status]}</span>}
        </span>
        {email && <span class="facts">{email}</span>}
        <span class="facts">
          <span>{last_seen_at ? words.seen(formatRelative(last_seen_at)) : words.neverSeen}</span>
          <span>{words.feeds(feeds)}</span>
          <span>{words.articles(articles)}</span>
        </span>
      </div>
      <MenuButton icon={Ellipsis} label={t().app.actionsFor(username)} items={() => actionsFor(props)} />
    </li>
  );
}

function actionsFor({ listed, onChanged }: Props): MenuGroups {
  const words = t().users;
  const { username: name, status } = listed;
  const me = user.value;
  const params = { path: { user_id: listed.id } };

  async function change(body: StandingChange, done: (name: string) => string): Promise<void> {
    await api.PATCH("/api/admin/users/{user_id}", { params, body });
    showToast(done(name));
    if (me?.id === listed.id) setUser({ ...me, is_admin: false });
    else onChanged();
  }
  async function remove(): Promise<void> {
    await api.DELETE("/api/admin/users/{user_id}", { params });
    showToast(words.removing(name));
    onChanged();
  }

  const demote = () => change({ is_admin: false }, words.demoted);
  const demotion = { label: words.demote, icon: ShieldOff, run: () => demote().catch(showFailure) };
  if (me?.id === listed.id) {
    const dialog = (
      <ConfirmDialog title={words.demote} text={words.stepDownText} action={words.demote} run={demote} />
    );
    return [[{ ...demotion, run: () => showOverlay(dialog) }]];
  }

  const promotion = {
    label: words.promote,
    icon: Shield,
    run: () => change({ is_admin: true }, words.promoted).catch(showFailure),
  };
  const lifting = {
    label: words.lift,
    icon: LockOpen,
    run: () => change({ is_banned: false }, words.lifted).catch(showFailure),
  };
  const ban = () => change({ is_banned: true }, words.banned);
  const banning = {
    label: words.ban,
    icon: Ban,
    run: () =>
      showOverlay(
        <ConfirmDialog title={words.banTitle(name)} text={words.banText} action={words.ban} run={ban} />,
      ),
  };
  const removal = {
    label: words.remove,
    icon: Trash2,
    isDanger: true,
    run: () =>
      showOverlay(
        <ConfirmDialog
          title={words.removeTitle(name)}
          text={words.removeText}
          action={words.removeForGood}
          mustType={name}
          run={remove}
        />,
      ),
  };
  if (status === "deleting") return [[removal]];
  return [[listed.is_admin ? demotion : promotion], [status === "banned" ? lifting : banning, removal]];
}
