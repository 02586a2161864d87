import "./saving.css";
import { TriangleAlert } from "lucide-preact";
import type { Article } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { fetchPage } from "./pages";

export function PageStatus({ article }: { article: Article }) {
  const { page_status: status, page_error: reason } = article;
  if (!status) return null;
  const words = t().saving;
  const isWaiting = status === "pending" && !reason;
  return (
    <div class="page-status" role="status" data-status={status}>
      {isWaiting ? <span class="spinner" /> : <TriangleAlert />}
      <p>
        <strong>{isWaiting ? words.fetching : status === "failed" ? words.failed : words.willRetry}</strong>
        {reason}
      </p>
      {!isWaiting && <Button onClick={() => fetchPage(article)}>{words.retry}</Button>}
    </div>
  );
}
