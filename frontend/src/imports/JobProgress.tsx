import "./imports.css";
import type { Job } from "../api/types";
import { t } from "../i18n";
import { formatNumber } from "../i18n/format";

export function JobProgress({ job, label }: { job: Job; label: string }) {
  return (
    <span class="job-progress">
      <span>{label}</span>
      <span>{job.total > 0 && t().jobs.progress(formatNumber(job.done), formatNumber(job.total))}</span>
      <progress aria-label={label} value={job.done} max={Math.max(1, job.total)} />
    </span>
  );
}
