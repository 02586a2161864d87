import "./entrance.css";
import type { ComponentChildren } from "preact";
import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { place } from "../lib/router";
import { Brand } from "../ui/Brand";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { useTitle } from "../ui/hooks";
import { NewPasswordField } from "./NewPasswordField";
import { instance, signedIn, user } from "./session";

/** What someone who is not signed in sees, at whatever address they came to. */
export function Entrance() {
  const { account } = t();
  const { path, params } = place.value;
  const token = path === "/setup" ? params.get("token") : null;

  if (instance.value?.needs_setup) {
    return token ? (
      <CreateAccount token={token} />
    ) : (
      <Card title={account.almostThere} intro={account.needsSetupLink}>
        <pre class="entrance-link">{location.origin}/setup?token=…</pre>
      </Card>
    );
  }
  if (path === "/register" && instance.value?.registration_enabled) return <CreateAccount />;
  const closed = path === "/register" ? account.registrationClosed : undefined;
  return <SignIn intro={token ? account.setupLinkUsed : user.value ? account.sessionEnded : closed} />;
}

function Card({ title, intro, children }: { title: string; intro?: string; children: ComponentChildren }) {
  useTitle(title);
  return (
    <main class="entrance">
      <Brand />
      <div class="entrance-card">
        <h1>{title}</h1>
        {intro && <p class="entrance-intro">{intro}</p>}
        {children}
      </div>
      <p class="entrance-motto">{t().app.motto}</p>
    </main>
  );
}

function NameField({ known }: { known?: string }) {
  return (
    <Field
      name="username"
      label={t().account.username}
      autocomplete="username"
      defaultValue={known}
      autofocus={!known}
      required
      {...VERBATIM}
    />
  );
}

const credentials = (values: Values) => ({
  username: values("username").trim(),
  password: values("password"),
});

function SignIn({ intro }: { intro?: string }) {
  const { account } = t();
  async function submit(values: Values): Promise<void> {
    const body = { ...credentials(values), remember: values("remember") === "on" };
    await signedIn(await dataOf(api.POST("/api/auth/login", { body })));
  }
  return (
    <Card title={account.welcomeBack} intro={intro}>
      <Form onSubmit={submit}>
        <NameField known={user.value?.username} />
        <Field
          name="password"
          type="password"
          label={account.password}
          autocomplete="current-password"
          autofocus={user.value !== undefined}
          required
        />
        <label class="check">
          <input type="checkbox" name="remember" defaultChecked />
          {account.remember}
        </label>
        <FormActions submit={account.signIn} />
      </Form>
      {instance.value?.registration_enabled && (
        <p class="entrance-other">
          {account.newHere} <a href="/register">{account.createAnAccount}</a>
        </p>
      )}
    </Card>
  );
}

function CreateAccount({ token }: { token?: string }) {
  const { account } = t();
  async function submit(values: Values): Promise<void> {
    const call = token
      ? api.POST("/api/auth/setup", { body: { ...credentials(values), token } })
      : api.POST("/api/auth/register", {
          body: { ...credentials(values), email: values("email") || undefined },
        });
    await signedIn(await dataOf(call));
  }
  return (
    <Card title={account.createYourAccount} intro={token && account.firstAccount}>
      <Form onSubmit={submit}>
        <NameField />
        {!token && <Field name="email" type="email" label={account.optionalEmail} autocomplete="email" />}
        <NewPasswordField name="password" label={account.password} />
        <FormActions submit={account.create} />
      </Form>
      {!token && (
        <p class="entrance-other">
          {account.haveAccount} <a href="/">{account.signIn}</a>
        </p>
      )}
    </Card>
  );
}
