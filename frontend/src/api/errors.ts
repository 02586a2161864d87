export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields: Record<string, string> = {},
  ) {
    super(message);
  }

  /** The same request may well succeed later, or after signing in again. */
  get isPassing(): boolean {
    return [0, 401, 429, 503].includes(this.status);
  }
}

export const unreachable = () => new ApiError(0, "UNREACHABLE", "Leafpost can’t be reached right now.");

export const hasCode = (error: unknown, code: string): error is ApiError =>
  error instanceof ApiError && error.code === code;

/** For background work that a later event or reconnection repeats anyway. Bugs still surface. */
export function ignoreApiError(error: unknown): undefined {
  if (!(error instanceof ApiError)) throw error;
}
