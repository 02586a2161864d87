import { Download, Leaf } from "lucide-preact";
import { t } from "../i18n";
import { Section } from "../ui/Page";

export function Bookmarklet() {
  const { add } = t();
  const page = JSON.stringify(`${location.origin}/save?`);
  const script = `javascript:void open(${page}+new URLSearchParams({url:location.href,title:document.title}))`;
  return (
    <Section title={add.fromAnyPage} intro={add.bookmarkletText}>
      <p>
        <a class="button" href={script} onClick={(event) => event.preventDefault()}>
          <Leaf />
          {add.bookmarklet}
        </a>
      </p>
    </Section>
  );
}

export function WaysIn() {
  const words = t().saving;
  return (
    <>
      <Section title={words.extension} intro={words.extensionText}>
        <p>
          <a class="button" href="/api/extension" download>
            <Download />
            {words.getExtension}
          </a>
        </p>
        <p class="hint">{words.extensionSteps}</p>
      </Section>
      <Bookmarklet />
      <Section title={words.fromPhone} intro={words.fromPhoneText} />
    </>
  );
}
