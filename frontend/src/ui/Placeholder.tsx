import "./placeholder.css";
import { CloudOff, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { hasCode } from "../api/errors";
import { t } from "../i18n";
import { describeError } from "../i18n/errors";
import { Button } from "./Button";

interface Props {
  icon: LucideIcon;
  title: string;
  text?: string;
  /** For when it is all that the screen shows. */
  isPage?: boolean;
  children?: ComponentChildren;
}

/** What a view shows in place of its content: why there is none, and what to do. */
export function Placeholder({ icon: Icon, title, text, isPage, children }: Props) {
  const Heading = isPage ? "h1" : "h2";
  return (
    <div class="placeholder">
      <span class="placeholder-icon">
        <Icon />
      </span>
      <Heading>{title}</Heading>
      {text && <p>{text}</p>}
      {children}
    </div>
  );
}

export function Failure({ error, retry, isPage }: { error: unknown; retry(): unknown; isPage?: boolean }) {
  const { app } = t();
  const reason = hasCode(error, "UNREACHABLE")
    ? { icon: CloudOff, title: app.notOffline, text: app.notOfflineText }
    : { icon: TriangleAlert, title: app.couldNotLoad, text: describeError(error) };
  return (
    <Placeholder isPage={isPage} {...reason}>
      <Button onClick={retry}>{app.tryAgain}</Button>
    </Placeholder>
  );
}

/** Grey lines that fade in only if the wait is long enough to notice. */
export function Skeleton({ blocks = 1 }: { blocks?: number }) {
  return (
    <div class="skeleton" role="img" aria-label={t().app.loading}>
      {Array.from({ length: blocks }, (_, index) => (
        <div key={index}>
          <i />
          <i />
          <i />
          <i />
        </div>
      ))}
    </div>
  );
}
