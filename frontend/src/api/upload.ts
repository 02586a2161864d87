import { api, dataOf, failureOf, setCsrfToken } from "./client";

/** Posts a file. Unlike fetch, XMLHttpRequest tells how much has gone, in every browser. */
export async function upload<Answer>(
  path: string,
  file: File,
  onProgress: (share: number) => void,
): Promise<Answer> {
  // A token that turned out stale would cost the whole upload.
  const { csrf_token } = await dataOf(api.GET("/api/auth/csrf"));
  setCsrfToken(csrf_token);
  const form = new FormData();
  form.append("file", file);

  const request = new XMLHttpRequest();
  request.open("POST", path);
  request.setRequestHeader("X-CSRF-Token", csrf_token);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  const response = request.status
    ? new Response(request.responseText, { status: request.status })
    : undefined;
  if (!response?.ok) throw await failureOf(response);
  return (await response.json()).data;
}
