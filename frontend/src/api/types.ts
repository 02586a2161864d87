import type { components, paths } from "./schema";

type Schemas = components["schemas"];

export type Appearance = Omit<Schemas["Appearance"], "articles_per_page">;
export type Article = Schemas["Article"];
export type Candidate = Schemas["Candidate"];
export type Counts = Schemas["Counts"];
export type Credentials = Schemas["Credentials"];
export type Detail = Omit<Schemas["FullArticle"], keyof Article>;
export type DigestStatus = Schemas["DigestStatus"];
export type Feed = Schemas["Feed"];
export type FeedStatistics = Schemas["FeedStatistics"];
export type Folder = Schemas["CategoryRef"];
export type Highlight = Schemas["Highlight"];
export type Instance = Schemas["Instance"];
export type Job = Schemas["Job"];
export type Key = Schemas["Key"];
export type Label = Schemas["Label"];
export type ListedHighlight = Schemas["ListedHighlight"];
export type MarkAllRequest = Schemas["MarkRead"];
/** Why a row is in its list: what a search found in it, or the reason for suggesting it. */
export type Match = Pick<Schemas["FoundArticle"], "marked_title" | "snippet"> | { reason: Reason };
export type Reason = Schemas["Reason"];
export type Module = Schemas["Module"];
export type NewKey = Schemas["NewKey"];
export type Passage = Pick<Highlight, "quote" | "prefix" | "suffix">;
export type ReportLine = Schemas["ReportLine"];
export type Session = Schemas["SignedInDevice"];
export type SignedIn = Schemas["SignedIn"];
export type Submission = Schemas["Submission"];
export type SubmissionPage = Schemas["SubmissionPage"];
export type User = Schemas["User"];
export type ViewOptions = Schemas["ViewPreferences"];
export type WebsiteForm = Schemas["WebsiteForm"];

export type ListQuery = NonNullable<paths["/api/articles"]["get"]["parameters"]["query"]>;
export type SearchQuery = NonNullable<paths["/api/search"]["get"]["parameters"]["query"]> & { q: string };

/** What /api/events sends, by name. */
export interface ServerEvents {
  ready: object;
  reset: object;
  counts: Counts;
  "articles.added": Schemas["ArticlesAdded"];
  "articles.marked": Schemas["ArticlesMarked"];
  "articles.changed": object;
  "article.updated": Schemas["ArticleUpdated"];
  "labels.changed": object;
  "feeds.changed": object;
  "rules.changed": object;
  "searches.changed": object;
  "job.progress": { job: Job };
  "module.changed": { module: Module };
}
