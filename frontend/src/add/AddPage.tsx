import "./add.css";
import { Leaf } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import type { Candidate, Credentials } from "../api/types";
import { CredentialFields, credentialsFrom } from "../feeds/Credentials";
import { t } from "../i18n";
import { DropZone } from "../imports/DropZone";
import { navigate, place } from "../lib/router";
import type { Values } from "../ui/Form";
import { Page, Section } from "../ui/Page";
import { AddressBox } from "./AddressBox";
import { CandidateCard } from "./CandidateCard";

/** Share sheets often put the address in the text, after the page's title. */
function sharedAddress(params: URLSearchParams): string | undefined {
  return params.get("url") || /https?:\/\/\S+/.exec(params.get("text") ?? "")?.[0];
}

export function AddPage() {
  const { add } = t();
  const [found, setFound] = useState<{ feeds: Candidate[]; credentials?: Credentials }>();

  async function discover(url: string, values: Values): Promise<void> {
    setFound(undefined);
    // A password in an address stays out of the browser's history.
    if (!url.includes("@")) navigate(`/add?${new URLSearchParams({ url })}`, { replace: true });
    const credentials = credentialsFrom(values);
    const { feeds } = await dataOf(api.POST("/api/feed-discovery", { body: { url, credentials } }));
    setFound({ feeds, credentials });
  }

  return (
    <Page title={add.title} intro={add.intro}>
      <AddressBox takesFocus initial={sharedAddress(place.peek().params)} onSubmit={discover}>
        <CredentialFields summary={add.private} />
      </AddressBox>
      <div class="found" aria-live="polite">
        {found && (
          <Section title={add.found(found.feeds.length)}>
            {found.feeds.map((feed) => (
              <CandidateCard key={feed.url} candidate={feed} credentials={found.credentials} />
            ))}
          </Section>
        )}
      </div>
      {!found && (
        <>
          <Section title={t().transfer.import}>
            <DropZone />
          </Section>
          <Bookmarklet />
        </>
      )}
    </Page>
  );
}

function Bookmarklet() {
  const { add } = t();
  const script = `javascript:void open(${JSON.stringify(`${location.origin}/add?url=`)}+encodeURIComponent(location.href))`;
  return (
    <div class="keyboard-only">
      <Section title={add.fromAnyPage} intro={add.bookmarkletText}>
        <p>
          <a class="button" href={script} onClick={(event) => event.preventDefault()}>
            <Leaf />
            {add.bookmarklet}
          </a>
        </p>
      </Section>
    </div>
  );
}
