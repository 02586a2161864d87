export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call({ address, token }, method, path, body) {
  const answer = await fetch(address + path, {
    method,
    credentials: "omit",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, `${address} cannot be reached.`);
  });
  const json = await answer.json().catch(() => null);
  if (!answer.ok || !json) {
    const error = json?.error;
    const message = typeof error === "string" ? error : error?.message;
    throw new Refusal(
      answer.status,
      message ?? `${address} did not answer as Leafpost does (${answer.status}).`,
    );
  }
  return json;
}
