import { Download, FileUp } from "lucide-preact";
import { t } from "../i18n";
import { formatMoment } from "../i18n/format";
import { DropZone } from "../imports/DropZone";
import { jobs } from "../imports/jobs";
import { Section } from "../ui/Page";

export function TransferSettings() {
  const { transfer } = t();
  const imports = jobs.value.filter((job) => job.kind === "opml-import");
  return (
    <>
      <Section title={transfer.import}>
        <DropZone />
      </Section>
      <Section title={transfer.export} intro={transfer.exportText}>
        <p>
          <a class="button" href="/api/opml/export" download>
            <Download />
            {transfer.download}
          </a>
        </p>
      </Section>
      {imports.length > 0 && (
        <Section title={transfer.past}>
          <ul class="entries">
            {imports.map((job) => (
              <li key={job.id}>
                <FileUp />
                <div>
                  <strong>{formatMoment(job.created_at)}</strong>
                  <span class="hint">{t().feeds.count(job.total)}</span>
                </div>
                <a class="button" href={`/imports/${job.id}`}>
                  {transfer.report}
                </a>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
