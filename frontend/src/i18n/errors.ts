import { ApiError } from "../api/errors";
import { t } from ".";

/** A known code in the reader's language; otherwise the server's own words, which name the cause. */
export function describeFailure(code: string | null, message: string): string {
  return t().errors[code ?? ""]?.(message) ?? message;
}

export function describeError(error: unknown): string {
  return error instanceof ApiError ? describeFailure(error.code, error.message) : t().app.unexpected;
}

export function describeField(error: unknown, field: string): string | undefined {
  if (!(error instanceof ApiError && error.fields[field])) return undefined;
  return t().fieldErrors[error.code] ?? t().fieldErrors[field] ?? error.fields[field];
}
