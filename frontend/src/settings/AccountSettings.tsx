import { LogOut } from "lucide-preact";
import { NewPasswordField } from "../account/NewPasswordField";
import { instance, setUser, signOut, user } from "../account/session";
import { api, dataOf, setCsrfToken } from "../api/client";
import { t } from "../i18n";
import { queueLength } from "../sync/queue";
import { Button } from "../ui/Button";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { Section } from "../ui/Page";
import { showToast } from "../ui/toasts";

async function saveProfile(values: Values): Promise<void> {
  const email = values("email").trim();
  // The route sets both at once, and takes no frequency but "never" without an address.
  const { recommendation_email_frequency: frequency } = await dataOf(api.GET("/api/settings"));
  const body = { email, recommendation_email_frequency: email ? frequency : "never" } as const;
  setUser((await dataOf(api.PATCH("/api/settings/profile", { body }))).user);
  showToast(t().account.profileSaved);
}

async function changePassword(values: Values, form: HTMLFormElement): Promise<void> {
  const body = { current_password: values("current_password"), new_password: values("new_password") };
  setCsrfToken((await dataOf(api.POST("/api/settings/password", { body }))).csrf_token);
  form.reset();
  showToast(t().account.passwordChanged);
}

export function AccountSettings() {
  const { account } = t();
  const username = user.value?.username ?? "";
  return (
    <>
      <Section
        title={account.signedInAs(username)}
        intro={queueLength.value > 0 ? account.signOutLoses : account.signOutText}
      >
        <p>
          <Button icon={LogOut} onClick={() => signOut()}>
            {account.signOut}
          </Button>
        </p>
      </Section>
      <Section title={account.profile}>
        <Form onSubmit={saveProfile}>
          <Field
            name="email"
            type="email"
            label={account.optionalEmail}
            autocomplete="email"
            defaultValue={user.value?.email ?? ""}
          />
          <FormActions submit={t().app.save} />
        </Form>
      </Section>
      <Section title={account.changePassword} intro={account.changePasswordText}>
        <Form onSubmit={changePassword}>
          {/* For password managers. */}
          <input hidden readOnly autocomplete="username" defaultValue={username} />
          <Field
            name="current_password"
            type="password"
            label={account.currentPassword}
            autocomplete="current-password"
            required
          />
          <NewPasswordField name="new_password" label={account.newPassword} />
          <FormActions submit={account.changePassword} />
        </Form>
      </Section>
      <p class="facts">
        <span>Leafpost {instance.value?.version}</span>
        <span>
          <a href="/licences.txt" target="_blank" rel="noopener">
            {t().settings.licences}
          </a>
        </span>
      </p>
    </>
  );
}
