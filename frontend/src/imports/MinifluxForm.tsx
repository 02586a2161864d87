import { api, dataOf } from "../api/client";
import { t } from "../i18n";
import { Field, Form, FormActions, type Values, VERBATIM } from "../ui/Form";
import { followImport } from "./jobs";

async function pull(values: Values): Promise<void> {
  const token = values("token").trim();
  const access = token ? { token } : { username: values("username"), password: values("password") };
  followImport(
    await dataOf(api.POST("/api/imports/miniflux", { body: { url: values("url").trim(), ...access } })),
  );
}

export function MinifluxForm() {
  const words = t().transfer.miniflux;
  return (
    <details class="disclosure">
      <summary>{words.title}</summary>
      <Form onSubmit={pull}>
        <p class="hint">{words.intro}</p>
        <Field name="url" label={words.address} inputMode="url" required {...VERBATIM} />
        <Field name="token" label={words.token} hint={words.tokenHint} autocomplete="off" {...VERBATIM} />
        <div class="field-pair">
          <Field name="username" label={words.username} autocomplete="off" {...VERBATIM} />
          <Field name="password" label={words.password} type="password" autocomplete="new-password" />
        </div>
        <FormActions submit={words.start} />
      </Form>
    </details>
  );
}
