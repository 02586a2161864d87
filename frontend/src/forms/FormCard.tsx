import { Download } from "lucide-preact";
import type { WebsiteForm } from "../api/types";
import { Copyable } from "../apps/Copyable";
import { t } from "../i18n";
import { STATES, withFilter } from "./filter";

export function FormCard({ form: { name, counts, setup } }: { form: WebsiteForm }) {
  const words = t().forms;
  const states = STATES.filter((state) => counts[state]);
  const hasList = setup?.type === "newsletter" || !!counts.subscribers;
  return (
    <div class="form-card">
      <header>
        <h3 dir="auto">{name}</h3>
        <p class="form-counts">
          {states.map((state) => (
            <span key={state} class="badge" data-state={state}>
              {words.counts[state](counts[state] ?? 0)}
            </span>
          ))}
          {states.length === 0 && <span class="hint">{words.nothingYet}</span>}
        </p>
      </header>
      <p class="facts">
        <span>{setup ? words.types[setup.type] : words.removed}</span>
        {setup && <span>{words.to(setup.to.join(", "))}</span>}
      </p>
      {hasList && (
        <p class="form-subscribers">
          {words.subscribers(counts.subscribers ?? 0)}
          <a
            class="button"
            href={withFilter("/api/admin/subscribers/export", { form: name })}
            aria-label={words.exportSubscribers(name)}
            download
          >
            <Download />
            CSV
          </a>
        </p>
      )}
      {setup && (
        <details class="disclosure">
          <summary>{words.showSnippet}</summary>
          <ul class="entries">
            <Copyable label={words.snippet} text={setup.snippet} />
            <Copyable label={words.address} text={setup.url} />
          </ul>
          <p class="hint">{describeOrigins(setup.allowed_origins)}</p>
        </details>
      )}
    </div>
  );
}

function describeOrigins(origins: string[]): string {
  const words = t().forms;
  if (origins.includes("*")) return words.anyOrigin;
  return origins.length > 0 ? words.origins(origins.join(", ")) : words.noOrigin;
}
