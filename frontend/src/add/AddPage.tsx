import "./add.css";
import { useState } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { hasCode } from "../api/errors";
import type { Candidate, Credentials } from "../api/types";
import { CredentialFields, credentialsFrom } from "../feeds/Credentials";
import { t } from "../i18n";
import { DropZone } from "../imports/DropZone";
import { navigate, place } from "../lib/router";
import { Bookmarklet } from "../saving/WaysIn";
import type { Values } from "../ui/Form";
import { Page, Section } from "../ui/Page";
import { AddressBox } from "./AddressBox";
import { CandidateCard } from "./CandidateCard";
import { SaveCard } from "./SaveCard";

/** Share sheets often put the address in the text, after the page's title. */
function sharedAddress(params: URLSearchParams): string | undefined {
  return params.get("url") || /https?:\/\/\S+/.exec(params.get("text") ?? "")?.[0];
}

export function AddPage() {
  const { add } = t();
  const [found, setFound] = useState<{ feeds: Candidate[]; credentials?: Credentials }>();
  const [shared] = useState(() => {
    const { params } = place.peek();
    return { url: sharedAddress(params), title: params.get("title") ?? undefined };
  });
  const [address, setAddress] = useState<string>();
  const pageUrl = found?.feeds.some(({ url }) => url === address) ? undefined : address;

  async function discover(url: string, values: Values): Promise<void> {
    setFound(undefined);
    setAddress(url);
    // A password in an address stays out of the browser's history.
    if (!url.includes("@")) navigate(`/add?${new URLSearchParams({ url })}`, { replace: true });
    const credentials = credentialsFrom(values);
    const { feeds } = await dataOf(api.POST("/api/feed-discovery", { body: { url, credentials } })).catch(
      (error: unknown) => {
        if (!hasCode(error, "NO_FEED_FOUND")) throw error;
        return { feeds: [] };
      },
    );
    setFound({ feeds, credentials });
  }

  return (
    <Page title={add.title} intro={add.intro}>
      <AddressBox takesFocus initial={shared.url} onSubmit={discover}>
        <CredentialFields summary={add.private} />
      </AddressBox>
      <div class="found" aria-live="polite">
        {pageUrl && (
          <SaveCard key={pageUrl} url={pageUrl} title={pageUrl === shared.url ? shared.title : undefined} />
        )}
        {found?.feeds.length === 0 && <p class="hint">{t().saving.noFeed}</p>}
        {found && found.feeds.length > 0 && (
          <Section title={add.found(found.feeds.length)}>
            {found.feeds.map((feed) => (
              <CandidateCard
                key={feed.url}
                candidate={feed}
                pageUrl={pageUrl}
                credentials={found.credentials}
              />
            ))}
          </Section>
        )}
      </div>
      {!address && (
        <>
          <Section title={t().transfer.import}>
            <DropZone />
          </Section>
          <div class="keyboard-only">
            <Bookmarklet />
          </div>
        </>
      )}
    </Page>
  );
}
