import { BellOff } from "lucide-preact";
import { useId } from "preact/hooks";
import { t } from "../i18n";
import { collator } from "../i18n/format";
import { FeedIcon } from "../library/FeedIcon";
import { feeds } from "../library/feeds";
import { IconButton } from "../ui/Button";
import { Form, FormProblem, SubmitButton, type Values } from "../ui/Form";
import { useLoaded } from "../ui/hooks";
import { Section } from "../ui/Page";
import { Failure, Skeleton } from "../ui/Placeholder";
import { showFailure } from "../ui/toasts";
import { loadNotifyingFeeds, setNotifying } from "./choosing";

export function ChosenFeeds() {
  const words = t().notifications;
  const { value: ids, error, reload } = useLoaded(loadNotifyingFeeds);
  const id = useId();
  const isChosen = new Set(ids);
  const sorted = feeds.value.toSorted((a, b) => collator.value.compare(a.name, b.name));
  const chosen = sorted.filter((feed) => isChosen.has(feed.id));
  const others = sorted.filter((feed) => !isChosen.has(feed.id));

  async function add(values: Values, form: HTMLFormElement): Promise<void> {
    await setNotifying(Number(values("feed")), true);
    form.reset();
    reload();
  }

  return (
    <Section title={words.feeds} intro={words.feedsIntro}>
      {!ids && (error ? <Failure error={error} retry={reload} /> : <Skeleton />)}
      {chosen.length > 0 && (
        <ul class="entries chosen-feeds" aria-label={words.feeds}>
          {chosen.map((feed) => (
            <li key={feed.id}>
              <FeedIcon feed={feed} />
              <div>
                <span class="truncate">{feed.name}</span>
              </div>
              <IconButton
                icon={BellOff}
                label={words.silence(feed.name)}
                onClick={() => setNotifying(feed.id, false).then(reload, showFailure)}
              />
            </li>
          ))}
        </ul>
      )}
      {ids && sorted.length === 0 && <p class="hint">{words.noFeeds}</p>}
      {ids && others.length > 0 && (
        <Form onSubmit={add}>
          <div class="feed-picker">
            <label for={id} class="visually-hidden">
              {words.chooseFeed}
            </label>
            <select id={id} name="feed" class="input" required>
              <option value="">{words.chooseFeed}</option>
              {others.map((feed) => (
                <option key={feed.id} value={feed.id}>
                  {feed.name}
                </option>
              ))}
            </select>
            <SubmitButton kind="plain">{words.addFeed}</SubmitButton>
          </div>
          <FormProblem />
        </Form>
      )}
    </Section>
  );
}
