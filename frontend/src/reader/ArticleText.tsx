import { api, dataOf } from "../api/client";
import type { Article } from "../api/types";
import { HighlightedText, HighlightList } from "../highlights/HighlightedText";
import { highlightsOf } from "../highlights/store";
import { otherTextId } from "../saving/pages";
import { useLoaded } from "../ui/hooks";
import { lazy } from "../ui/lazy";
import { Failure, Skeleton } from "../ui/Placeholder";
import { leadImage } from "./prepare";

const PdfPages = lazy(async () => (await import("../saving/PdfPages")).PdfPages);

export const fileUrlOf = ({ id }: Article) => `/api/articles/${id}/file`;

/** Whichever of an article's texts the reader has chosen. */
export function ArticleText({ article, content }: { article: Article; content: string }) {
  const isOther = otherTextId.value === article.id;
  const text = <HighlightedText article={article} html={leadImage(article, content) + content} />;
  if (article.kind !== "pdf") return isOther ? <FeedText article={article} /> : text;
  if (isOther) return text;
  return (
    <PdfPages url={fileUrlOf(article)} text={text}>
      <HighlightList highlights={highlightsOf(article.id)} />
    </PdfPages>
  );
}

function FeedText({ article }: { article: Article }) {
  const params = { path: { article_id: article.id }, query: { text: "feed" } } as const;
  const { value, error, reload } = useLoaded(() => dataOf(api.GET("/api/articles/{article_id}", { params })));
  if (value) return <HighlightedText article={article} html={value.content} />;
  return error ? <Failure error={error} retry={reload} /> : <Skeleton blocks={3} />;
}
