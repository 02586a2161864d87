import { useId } from "preact/hooks";
import { user } from "../account/session";
import { t } from "../i18n";
import { Copyable } from "./Copyable";
import { ANY_CLIENT, addressFor, CLIENTS, type Client, curlCommand, newsboatConfig } from "./clients";

export function ClientSelect({ value, onChange }: { value: Client; onChange(client: Client): void }) {
  const { apps } = t();
  const id = useId();
  const options = (isWallabag: boolean) =>
    (Object.keys(CLIENTS) as Client[])
      .filter((client) => (CLIENTS[client] === "wallabag") === isWallabag)
      .map((client) => (
        <option key={client} value={client}>
          {apps.clients[client].name}
        </option>
      ));
  return (
    <div class="field">
      <label for={id}>{apps.app}</label>
      <select
        id={id}
        class="input"
        value={value}
        onChange={(event) => onChange(event.currentTarget.value as Client)}
      >
        <optgroup label={apps.forFeeds}>{options(false)}</optgroup>
        <optgroup label={apps.forSaved}>{options(true)}</optgroup>
      </select>
    </div>
  );
}

export function ClientSetUp({ client, password }: { client: Client; password: string }) {
  const { apps, account } = t();
  const username = user.value?.username ?? "";
  const isWallabag = CLIENTS[client] === "wallabag";
  return (
    <>
      <p>
        {apps.clients[client].steps} {isWallabag && apps.anyClient}
      </p>
      <ul class="entries">
        {client === "newsboat" ? (
          <Copyable label={apps.config} text={newsboatConfig(username, password)} />
        ) : (
          <>
            <Copyable label={apps.address} text={addressFor(client)} />
            <Copyable label={account.username} text={username} />
            <Copyable label={account.password} text={password} />
          </>
        )}
        {isWallabag && <Copyable label={apps.clientIdAndSecret} text={ANY_CLIENT} />}
      </ul>
      {/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname) && <p class="hint">{apps.onlyHere}</p>}
    </>
  );
}

export function TokenSetUp({ token }: { token: string }) {
  const { apps } = t();
  return (
    <ul class="entries">
      <Copyable label={apps.token} text={token} />
      <Copyable label={apps.example} text={curlCommand(token)} />
    </ul>
  );
}
