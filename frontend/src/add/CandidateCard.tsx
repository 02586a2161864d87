import { Check } from "lucide-preact";
import { api, dataOf } from "../api/client";
import type { Candidate, Credentials } from "../api/types";
import { FolderSelect, folderFrom } from "../feeds/FolderSelect";
import { t } from "../i18n";
import { formatRelative } from "../i18n/format";
import { hostOf } from "../lib/addresses";
import { navigate } from "../lib/router";
import { loadCounts } from "../library/counts";
import { FeedIcon } from "../library/FeedIcon";
import { putFeeds } from "../library/feeds";
import { savePage } from "../saving/pages";
import { Form, FormProblem, SubmitButton, type Values } from "../ui/Form";
import { showToast } from "../ui/toasts";

export function CandidateCard({
  candidate,
  credentials,
  pageUrl,
}: {
  candidate: Candidate;
  credentials?: Credentials;
  /** The page that led to the feed. */
  pageUrl?: string;
}) {
  const { add } = t();
  const name = candidate.title || hostOf(candidate.url);

  async function subscribe(values: Values): Promise<void> {
    if (pageUrl && values("save")) await savePage(pageUrl);
    const body = { feed_url: candidate.url, category_id: await folderFrom(values), credentials };
    const feed = await dataOf(api.POST("/api/feeds", { body }));
    putFeeds([feed]);
    await loadCounts();
    showToast(add.subscribed(feed.name));
    navigate(`/feed/${feed.id}`);
  }

  return (
    <div class="candidate">
      <div class="candidate-head">
        <FeedIcon feed={{ name }} />
        <div>
          <h3 dir="auto">{name}</h3>
          <p class="hint truncate">{candidate.url}</p>
        </div>
      </div>
      {candidate.preview.length > 0 && (
        <ul class="candidate-preview" aria-label={add.latest}>
          {candidate.preview.map((item, index) => (
            <li key={index}>
              <span class="truncate" dir="auto">
                {item.title || t().list.untitled}
              </span>
              {item.published_at && <span class="hint">{formatRelative(item.published_at)}</span>}
            </li>
          ))}
        </ul>
      )}
      {candidate.feed_id ? (
        <p class="candidate-foot">
          <span class="candidate-known">
            <Check />
            {add.already}
          </span>
          <a class="button" href={`/feed/${candidate.feed_id}`}>
            {add.open}
          </a>
        </p>
      ) : (
        <Form onSubmit={subscribe}>
          <FormProblem />
          {pageUrl && (
            <label class="check">
              <input type="checkbox" name="save" />
              {t().saving.alsoSave}
            </label>
          )}
          <div class="candidate-foot">
            <FolderSelect />
            <SubmitButton>{add.subscribe}</SubmitButton>
          </div>
        </Form>
      )}
    </div>
  );
}
