import "./imports.css";
import { Check, CircleX, Clock, Equal } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Job, ReportLine } from "../api/types";
import { t } from "../i18n";
import { describeFailure } from "../i18n/errors";
import { formatNumber } from "../i18n/format";
import { tally } from "../library/counts";
import { feeds } from "../library/feeds";
import { homePath } from "../library/views";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { Page } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { JobProgress } from "./JobProgress";
import { isRunning, jobs, receiveJob } from "./jobs";

/** What needs attention comes first. */
const ICONS = { failed: CircleX, unreachable: Clock, imported: Check, duplicate: Equal };
const STATUSES = Object.keys(ICONS) as (keyof typeof ICONS)[];
const LINES_AT_FIRST = 100;
/** How often the report is fetched again while the import runs. */
const REPORT_STEPS = 20;

export function ImportPage({ id }: { id: number }) {
  const words = t().transfer;
  const params = { path: { job_id: id } };
  const loading = useLoaded(async () => receiveJob(await dataOf(api.GET("/api/jobs/{job_id}", { params }))));
  const job = jobs.value.find((job) => job.id === id);
  const report = useLoaded(
    () => dataOf(api.GET("/api/jobs/{job_id}/report", { params })),
    job && `${job.status} ${Math.ceil((REPORT_STEPS * job.done) / job.total)}`,
  );
  if (!job) return loading.error ? <Failure isPage error={loading.error} retry={loading.reload} /> : null;

  const title = isRunning(job) ? words.running : job.status === "done" ? words.done : words.stopped;
  // The counts can arrive a moment after the job's end.
  const isOnlyPages = job.result?.feeds === 0 && (feeds.value.length === 0 || tally.value.saved > 0);
  return (
    <Page title={title} intro={isRunning(job) ? words.runningText : undefined}>
      {isRunning(job) && <JobProgress job={job} label={t().jobs.importing} />}
      {job.error && <Problem>{job.error}</Problem>}
      {job.result && <Totals result={job.result} />}
      <p>
        <a class="button" data-kind="primary" href={isOnlyPages ? "/saved" : homePath()}>
          {words.startReading}
        </a>
      </p>
      {report.value ? (
        <Report lines={report.value} />
      ) : report.error ? (
        <Failure error={report.error} retry={report.reload} />
      ) : (
        <Skeleton />
      )}
    </Page>
  );
}

function Totals({ result }: { result: NonNullable<Job["result"]> }) {
  const { totals } = t().transfer;
  // An import of nothing but feeds counts them as "imported".
  const counts: Partial<typeof result> =
    "feeds" in result ? result : { ...result, feeds: result.imported, imported: 0 };
  const names = (Object.keys(totals) as (keyof typeof totals)[]).filter(
    (name) => counts[name] || name === "failed",
  );
  return (
    <dl class="totals">
      {names.map((name) => (
        <div key={name}>
          <dt>{totals[name]}</dt>
          <dd>{formatNumber(counts[name] ?? 0)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Report({ lines }: { lines: ReportLine[] }) {
  const words = t().transfer;
  const [isWhole, setWhole] = useState(false);
  const ordered = STATUSES.flatMap((status) => lines.filter((line) => line.status === status));
  const shown = isWhole ? ordered : ordered.slice(0, LINES_AT_FIRST);
  const names = new Map(feeds.value.map((feed) => [feed.feed_url, feed.name]));
  if (shown.length === 0) return null;
  return (
    <>
      <ul class="entries" aria-label={words.report}>
        {shown.map(({ status, subject, message, ...line }, index) => {
          const title = line.title || names.get(subject);
          const Icon = ICONS[status];
          return (
            <li key={index} data-status={status}>
              <Icon />
              <div>
                <strong dir="auto">{title || subject}</strong>
                {title && <span class="hint truncate">{subject}</span>}
                {message && <span class="report-message">{describeFailure(line.code ?? null, message)}</span>}
              </div>
              <span class="hint">{words.statuses[status]}</span>
            </li>
          );
        })}
      </ul>
      {shown.length < ordered.length && (
        <Button onClick={() => setWhole(true)}>{words.showAll(ordered.length)}</Button>
      )}
    </>
  );
}
