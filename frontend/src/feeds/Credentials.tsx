import type { ComponentChildren } from "preact";
import { ApiError } from "../api/errors";
import type { Credentials } from "../api/types";
import { t } from "../i18n";
import { Field, type Values, VERBATIM } from "../ui/Form";

export function CredentialFields({ summary, children }: { summary: string; children?: ComponentChildren }) {
  const words = t().feeds.credentials;
  return (
    <details class="disclosure">
      <summary>{summary}</summary>
      <div class="form">
        <p class="hint">{words.intro}</p>
        {children}
        <div class="field-pair">
          <Field name="feed_username" label={t().account.username} autocomplete="off" {...VERBATIM} />
          {/* "new-password" keeps the browser from filling in the one for Leafpost. */}
          <Field
            name="feed_password"
            type="password"
            label={t().account.password}
            autocomplete="new-password"
          />
          <Field
            name="feed_cookie"
            label={words.cookie}
            placeholder="session=…"
            autocomplete="off"
            {...VERBATIM}
          />
          <Field
            name="feed_header"
            label={words.header}
            placeholder="X-Api-Key: …"
            autocomplete="off"
            {...VERBATIM}
          />
        </div>
      </div>
    </details>
  );
}

/** Undefined when nothing was typed. */
export function credentialsFrom(values: Values): Credentials | undefined {
  const header = values("feed_header").trim();
  const [, name, value] = /^([^:\s]+)\s*:\s*(.+)$/.exec(header) ?? [];
  if (header && !name) {
    const problem = t().feeds.credentials.badHeader;
    throw new ApiError(422, "VALIDATION_ERROR", problem, { feed_header: problem });
  }
  const credentials = {
    username: values("feed_username").trim() || undefined,
    password: values("feed_password") || undefined,
    cookie: values("feed_cookie").trim() || undefined,
    headers: name && value ? { [name]: value } : undefined,
  };
  return Object.values(credentials).some(Boolean) ? credentials : undefined;
}
