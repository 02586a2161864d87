import { Download, FileUp } from "lucide-preact";
import { t } from "../i18n";
import { formatMoment } from "../i18n/format";
import { DropZone } from "../imports/DropZone";
import { isImport, jobs } from "../imports/jobs";
import { MinifluxForm } from "../imports/MinifluxForm";
import { Section } from "../ui/Page";

const EXPORTS = {
  full: "/api/exports/full",
  opml: "/api/opml/export",
  csv: "/api/exports/csv",
  bookmarks: "/api/exports/bookmarks",
  epub: "/api/exports/epub?filter=saved",
  highlights: "/api/highlights/export",
};

export function TransferSettings() {
  const { transfer } = t();
  const imports = jobs.value.filter(isImport);
  return (
    <>
      <Section title={transfer.import}>
        <DropZone />
        <MinifluxForm />
      </Section>
      <Section title={transfer.export}>
        <ul class="entries">
          {(Object.keys(EXPORTS) as (keyof typeof EXPORTS)[]).map((name) => {
            const { title, text, format } = transfer.exports[name];
            return (
              <li key={name}>
                <div>
                  <strong>{title}</strong>
                  <span class="hint">{text}</span>
                </div>
                <a class="button" href={EXPORTS[name]} aria-label={transfer.download(format)} download>
                  <Download />
                  {format}
                </a>
              </li>
            );
          })}
        </ul>
      </Section>
      {imports.length > 0 && (
        <Section title={transfer.past}>
          <ul class="entries">
            {imports.map((job) => (
              <li key={job.id}>
                <FileUp />
                <div>
                  <strong>{formatMoment(job.created_at)}</strong>
                  <span class="hint">{transfer.entries(job.total)}</span>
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
