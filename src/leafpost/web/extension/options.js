import { call } from "./server.js";

const TOKENS = "/v1/tokens/authentication";
const form = document.querySelector("form");
const status = document.querySelector("[role=status]");
const signOut = document.querySelector("#sign-out");
const stored = () => chrome.storage.local.get(["address", "token"]);

async function render() {
  const { address, token } = await stored();
  form.hidden = Boolean(token);
  signOut.hidden = !token;
  form.address.value = address ?? "";
  status.textContent = token
    ? `Signed in to ${address}. Press the toolbar button, or Alt+Shift+S, to save a page.`
    : "";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { origin, protocol, hostname } = new URL(form.address.value);
    if (!(await chrome.permissions.request({ origins: [`${protocol}//${hostname}/*`] }))) {
      throw new Error(`The extension needs your permission to reach ${hostname}.`);
    }
    // Only the token is kept, never the password.
    const credentials = { email: form.username.value, password: form.password.value };
    const answer = await call({ address: origin }, "POST", TOKENS, credentials);
    await chrome.storage.local.set({ address: origin, token: answer.authentication_token.token });
    form.reset();
    await render();
  } catch (error) {
    status.textContent = error.message;
  }
});

signOut.addEventListener("click", async () => {
  await call(await stored(), "DELETE", TOKENS).catch(() => {});
  await chrome.storage.local.remove("token");
  await render();
});

render();
