import createClient from "openapi-fetch";
import { isReachable, isSessionLost } from "./connection";
import { ApiError, hasCode, unreachable } from "./errors";
import type { paths } from "./schema";

const GATEWAY_FAILURES = [502, 503, 504];
const READ_TIMEOUT_MS = 20_000;
// A write may carry a file, or wait for a publisher.
const WRITE_TIMEOUT_MS = 120_000;

let csrfToken: string | undefined;

export function setCsrfToken(token: string): void {
  csrfToken = token;
}

/** Every failure is thrown as an ApiError. */
export const api = createClient<paths>({
  fetch: send,
});

/** The whole answer of a call. */
export async function bodyOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  // A connection can also break while the body is being read.
  const { data } = await call.catch((error: unknown) => {
    throw error instanceof ApiError ? error : unreachable();
  });
  return data as T;
}

/** The answer of a call, out of its envelope. */
export async function dataOf<Body extends { data: unknown }>(
  call: Promise<{ data?: Body }>,
): Promise<Body["data"]> {
  return (await bodyOf(call)).data;
}

async function send(request: Request): Promise<Response> {
  if (request.method === "GET") return exchange(request, READ_TIMEOUT_MS);
  try {
    return await write(request.clone());
  } catch (error) {
    // Another tab, or a restored session, has rotated the token.
    if (!hasCode(error, "CSRF_TOKEN_INVALID")) throw error;
    csrfToken = undefined;
    return write(request);
  }
}

async function write(request: Request): Promise<Response> {
  csrfToken ??= (await dataOf(api.GET("/api/auth/csrf"))).csrf_token;
  request.headers.set("X-CSRF-Token", csrfToken);
  return exchange(request, WRITE_TIMEOUT_MS);
}

async function exchange(request: Request, timeoutMs: number): Promise<Response> {
  const signal = AbortSignal.any([request.signal, AbortSignal.timeout(timeoutMs)]);
  const response = navigator.onLine ? await fetch(request, { signal }).catch(() => undefined) : undefined;
  const error = response?.ok ? undefined : await failureOf(response);
  isReachable.value = !hasCode(error, "UNREACHABLE");
  if (hasCode(error, "UNAUTHENTICATED")) isSessionLost.value = true;
  if (error || !response) throw error;
  return response;
}

export async function failureOf(response: Response | undefined): Promise<ApiError> {
  if (!response) return unreachable();
  const { error } = await response.json().catch(() => ({}));
  if (error?.code) return new ApiError(response.status, error.code, error.message, error.fields);
  // Not our envelope: a proxy is speaking for a server that it cannot reach.
  if (GATEWAY_FAILURES.includes(response.status)) return unreachable();
  return new ApiError(response.status, "HTTP_ERROR", `The server answered with status ${response.status}.`);
}
