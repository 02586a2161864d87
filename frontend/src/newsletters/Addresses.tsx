import { Ban, Copy, Ellipsis, Pencil } from "lucide-preact";
import { useRef } from "preact/hooks";
import { user } from "../account/session";
import { api } from "../api/client";
import { copy } from "../apps/Copyable";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { MenuButton } from "../ui/Menu";
import { closeOverlay, showOverlay } from "../ui/overlay";
import { Section } from "../ui/Page";
import { showToast } from "../ui/toasts";
import type { Address } from "./types";

const ONE = "/api/newsletters/addresses/{address_id}";

export function Addresses(props: { hasDomain: boolean; addresses: Address[]; reload(): void }) {
  const { hasDomain, addresses, reload } = props;
  const words = t().newsletters.addresses;

  async function create(values: Values, form: HTMLFormElement): Promise<void> {
    const name = values("name").trim() || words.defaultName;
    await api.POST("/api/newsletters/addresses", { body: { name } });
    form.reset();
    showToast(words.created(name));
    reload();
  }

  if (!hasDomain) {
    return <Section title={words.title} intro={user.value?.is_admin ? words.offForAdmin : words.off} />;
  }
  return (
    <Section title={words.title} intro={words.intro}>
      <Form onSubmit={create}>
        <Field
          name="name"
          label={words.name}
          placeholder={words.defaultName}
          maxLength={200}
          autocomplete="off"
        />
        <FormActions submit={words.create} />
      </Form>
      {addresses.length > 0 && (
        <ul class="entries newsletter-addresses" aria-label={words.title}>
          {addresses.toReversed().map((address) => (
            <AddressRow key={address.id} address={address} reload={reload} />
          ))}
        </ul>
      )}
    </Section>
  );
}

interface Props {
  address: Address;
  reload(): void;
}

function AddressRow(props: Props) {
  const { name, address, last_used_at: usedAt } = props.address;
  const { newsletters, apps } = t();
  const words = newsletters.addresses;
  const [secret, domain] = address.split("@");
  const code = useRef<HTMLElement>(null);
  return (
    <li>
      <div>
        <strong class="truncate">{name}</strong>
        <code ref={code} translate={false}>
          {secret}
          <wbr />@{domain}
        </code>
        <span class="hint">{usedAt ? newsletters.lastMail(formatRelative(usedAt)) : words.unused}</span>
      </div>
      <IconButton icon={Copy} label={apps.copy(name)} onClick={() => code.current && copy(code.current)} />
      <MenuButton
        icon={Ellipsis}
        label={newsletters.optionsFor(name)}
        items={() => [
          [
            { label: words.rename, icon: Pencil, run: () => showOverlay(<Renaming {...props} />) },
            {
              label: apps.revoke,
              icon: Ban,
              isDanger: true,
              run: () => showOverlay(<Revoking {...props} />),
            },
          ],
        ]}
      />
    </li>
  );
}

function Renaming({ address, reload }: Props) {
  const words = t().newsletters.addresses;
  async function save(values: Values): Promise<void> {
    await api.PATCH(ONE, { params: { path: { address_id: address.id } }, body: { name: values("name") } });
    closeOverlay();
    reload();
  }
  return (
    <Dialog title={words.rename}>
      <Form onSubmit={save}>
        <Field
          name="name"
          label={words.newName}
          defaultValue={address.name}
          maxLength={200}
          required
          autofocus
        />
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}

/** Asks first, since senders drop an address that has bounced, and no Undo could mend that. */
function Revoking({ address, reload }: Props) {
  const { apps, newsletters } = t();
  async function revoke(): Promise<void> {
    await api.DELETE(ONE, { params: { path: { address_id: address.id } } });
    closeOverlay();
    showToast(apps.revoked(address.name));
    reload();
  }
  return (
    <Dialog title={newsletters.addresses.revokeTitle(address.name)}>
      <Form onSubmit={revoke}>
        <p>{newsletters.addresses.revokeText}</p>
        <FormActions submit={apps.revoke} />
      </Form>
    </Dialog>
  );
}
