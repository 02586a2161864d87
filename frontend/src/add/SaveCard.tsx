import { Bookmark, Check } from "lucide-preact";
import { useState } from "preact/hooks";
import { t } from "../i18n";
import { hostOf } from "../lib/addresses";
import { savePage } from "../saving/pages";
import { Form, FormProblem, SubmitButton } from "../ui/Form";

/** Any site can link to this screen, so nothing is saved without a press. */
export function SaveCard({ url, title }: { url: string; title?: string }) {
  const words = t().saving;
  const [saved, setSaved] = useState<{ id?: number }>();
  return (
    <div class="candidate">
      <div class="candidate-head">
        <span class="placeholder-icon">
          <Bookmark />
        </span>
        <div>
          <h2 dir="auto">{title || hostOf(url)}</h2>
          <p class="hint truncate">{url}</p>
        </div>
      </div>
      {saved ? (
        <p class="candidate-foot">
          <span class="candidate-known">
            <Check />
            {saved.id ? words.saved : words.queued}
          </span>
          {saved.id && (
            <a class="button" href={`/saved/${saved.id}`}>
              {words.readNow}
            </a>
          )}
        </p>
      ) : (
        <Form onSubmit={async () => setSaved({ id: await savePage(url) })}>
          <FormProblem />
          <SubmitButton>{words.save}</SubmitButton>
        </Form>
      )}
    </div>
  );
}
