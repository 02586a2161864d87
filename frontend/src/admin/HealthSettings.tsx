import "./admin.css";
import { CircleCheck } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { api, dataOf } from "../api/client";
import { locale, t } from "../i18n";
import { formatNumber, formatRelative } from "../i18n/format";
import { Problem } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { useReloading } from "../ui/useReloading";
import type { Contact, InstanceHealth, Process, Queue } from "./types";

const RELOAD_MS = 10_000;
const DATABASES = { sqlite: "SQLite", postgresql: "PostgreSQL" };

export function HealthSettings() {
  const words = t().instanceHealth;
  const loaded = useLoaded(() => dataOf(api.GET("/api/admin/health")));
  useReloading(loaded, RELOAD_MS);
  const { value: health, error, reload } = loaded;
  if (error) return <Failure error={error} retry={reload} />;
  if (!health) return <Skeleton blocks={3} />;
  return (
    <>
      <Section title={words.title}>
        {health.concerns.map((concern) => (
          <Problem key={concern}>{words.concerns[concern]}</Problem>
        ))}
        {health.concerns.length === 0 && (
          <p class="all-well">
            <CircleCheck />
            {words.allWell}
          </p>
        )}
        <Parts health={health} />
      </Section>
      <Section title={words.feeds}>
        <Polling polling={health.polling} />
      </Section>
      <Section title={words.queues}>
        <dl class="readings">
          {health.queues.map((queue) => (
            <QueueReading key={queue.name} queue={queue} />
          ))}
        </dl>
      </Section>
      <Section title={words.processes}>
        <ul class="entries">
          {health.processes.map((process) => (
            <ProcessRow key={`${process.host} ${process.pid} ${process.started_at}`} process={process} />
          ))}
        </ul>
      </Section>
    </>
  );
}

function Reading(props: { name: string; problem?: string | null; children: ComponentChildren }) {
  return (
    <div>
      <dt>{props.name}</dt>
      <dd>{props.children}</dd>
      {props.problem && <dd class="reading-problem">{props.problem}</dd>}
    </div>
  );
}

const joined = (...parts: (string | null | undefined | false | 0)[]) => parts.filter(Boolean).join(" · ");

function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e9 ? ["megabyte", bytes / 1e6] : ["gigabyte", bytes / 1e9];
  return size.toLocaleString(locale.value, { style: "unit", unit, maximumFractionDigits: 1 });
}

function Parts({ health }: { health: InstanceHealth }) {
  const words = t().instanceHealth;
  const { nats, valkey, nats_waiting, worker_seen_at } = health;
  const state = (contact: Contact | null) =>
    !contact ? words.unused : contact.is_connected && !contact.last_error ? words.connected : words.away;
  const absence = worker_seen_at ? words.lastSeen(formatRelative(worker_seen_at)) : words.neverSeen;
  return (
    <dl class="readings">
      <Reading name={words.version}>{health.version}</Reading>
      <Reading name={words.database}>
        {joined(DATABASES[health.database], formatBytes(health.database_bytes))}
      </Reading>
      <Reading name={words.worker}>{health.concerns.includes("no_worker") ? absence : words.running}</Reading>
      <Reading name="NATS" problem={nats?.last_error}>
        {joined(state(nats), nats_waiting && words.eventsWaiting(nats_waiting))}
      </Reading>
      <Reading name="Valkey" problem={valkey?.last_error}>
        {state(valkey)}
      </Reading>
    </dl>
  );
}

function Polling({ polling: { due, due_since, failing } }: Pick<InstanceHealth, "polling">) {
  const words = t().instanceHealth;
  const total = failing.reduce((sum, { count }) => sum + count, 0);
  const describe = (reason: string) =>
    reason.startsWith("http-")
      ? words.httpStatus(reason.slice(5))
      : (words.reasons[reason] ?? words.otherReason(reason));
  return (
    <dl class="readings">
      <Reading name={words.due}>
        {due_since ? joined(formatNumber(due), words.oldest(formatRelative(due_since))) : words.none}
      </Reading>
      <Reading name={words.failing}>{total ? formatNumber(total) : words.none}</Reading>
      {failing.map(({ reason, count }) => (
        <div key={reason} class="reading-part">
          <dt>{describe(reason)}</dt>
          <dd>{formatNumber(count)}</dd>
        </div>
      ))}
    </dl>
  );
}

function QueueReading({ queue: { name, waiting, oldest_at, failed, last_failure } }: { queue: Queue }) {
  const words = t().instanceHealth;
  const failure =
    last_failure &&
    words.lastFailure(
      joined(last_failure.message ?? words.withheld, last_failure.at && formatRelative(last_failure.at)),
    );
  return (
    <Reading name={words.queueNames[name]} problem={failure}>
      {joined(
        waiting ? words.waiting(waiting) : words.empty,
        oldest_at && words.oldest(formatRelative(oldest_at)),
        failed && words.failed(failed),
      )}
    </Reading>
  );
}

function ProcessRow({ process }: { process: Process }) {
  const words = t().instanceHealth;
  const role = !process.is_server ? "worker" : process.is_worker ? "both" : "server";
  const lost = Object.entries({ NATS: process.nats, Valkey: process.valkey }).filter(
    ([, contact]) => contact && !contact.is_connected,
  );
  return (
    <li>
      <div>
        <strong>{words.roles[role]}</strong>
        <span class="facts">
          <span>{process.host}</span>
          <span>{words.pid(process.pid)}</span>
          <span>{process.version}</span>
          <span>{words.started(formatRelative(process.started_at))}</span>
        </span>
        {lost.map(([name]) => (
          <span key={name} class="reading-problem">
            {words.cutOffFrom(name)}
          </span>
        ))}
      </div>
    </li>
  );
}
