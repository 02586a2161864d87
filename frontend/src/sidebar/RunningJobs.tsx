import { t } from "../i18n";
import { JobProgress } from "../imports/JobProgress";
import { isImport, runningJobs } from "../imports/jobs";

export function RunningJobs() {
  return (
    <>
      {runningJobs.value.map((job) =>
        isImport(job) ? (
          <a key={job.id} class="sidebar-job" href={`/imports/${job.id}`}>
            <JobProgress job={job} label={t().jobs.importing} />
          </a>
        ) : (
          <div key={job.id} class="sidebar-job">
            <JobProgress
              job={job}
              label={job.kind === "apply-rule" ? t().rules.applying : t().jobs.refreshing}
            />
          </div>
        ),
      )}
    </>
  );
}
