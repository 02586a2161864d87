import { t } from "../i18n";
import { Field } from "../ui/Form";

const SHORTEST = 8;

export function NewPasswordField(props: { name: string; label: string }) {
  return (
    <Field
      type="password"
      autocomplete="new-password"
      hint={t().account.passwordHint(SHORTEST)}
      minLength={SHORTEST}
      required
      {...props}
    />
  );
}
