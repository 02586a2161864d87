import { NewPasswordField } from "../account/NewPasswordField";
import { api, dataOf } from "../api/client";
import { ApiError } from "../api/errors";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { showToast } from "../ui/toasts";

export function AddUserDialog({ onAdded }: { onAdded(name: string): void }) {
  const words = t().users;
  async function add(values: Values): Promise<void> {
    const body = {
      username: values("username"),
      password: values("password"),
      email: values("email"),
      is_admin: values("is_admin") === "on",
    };
    const { username } = await dataOf(api.POST("/api/admin/users", { body }));
    closeOverlay();
    showToast(words.added(username));
    onAdded(username);
  }
  return (
    <Dialog title={words.add}>
      <Form onSubmit={add}>
        <Field
          name="username"
          label={words.name}
          autocomplete="off"
          maxLength={64}
          required
          autofocus
          {...VERBATIM}
        />
        <NewPasswordField name="password" label={words.password} />
        <Field name="email" type="email" label={words.email} autocomplete="off" maxLength={254} />
        <label class="check">
          <input type="checkbox" name="is_admin" />
          {words.isAdmin}
        </label>
        <FormActions submit={words.create} />
      </Form>
    </Dialog>
  );
}

interface ConfirmProps {
  title: string;
  text: string;
  action: string;
  mustType?: string;
  run(): Promise<void>;
}

/** For what no Undo could take back. */
export function ConfirmDialog({ title, text, action, mustType, run }: ConfirmProps) {
  const words = t().users;
  async function confirm(values: Values): Promise<void> {
    if (mustType && values("confirmation").trim().toLowerCase() !== mustType.toLowerCase()) {
      throw new ApiError(422, "WRONG_NAME", words.wrongName, { confirmation: words.wrongName });
    }
    await run();
    closeOverlay();
  }
  return (
    <Dialog title={title}>
      <Form class="form confirmation" onSubmit={confirm}>
        <p>{text}</p>
        {mustType && (
          <Field
            name="confirmation"
            label={words.typeName}
            autocomplete="off"
            required
            autofocus
            {...VERBATIM}
          />
        )}
        <FormActions submit={action}>
          <Button kind="quiet" onClick={closeOverlay}>
            {words.cancel}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
