/** Where each API is on this server. FreshRSS has Google Reader's under a path, which some apps expect. */
const PATHS = { reader: "", freshRss: "/api/greader.php", fever: "/fever/", wallabag: "/wallabag" };

/** The apps that take an app password, each with the address to give it. */
export const CLIENTS = {
  netNewsWire: "freshRss",
  reeder: "freshRss",
  readYou: "freshRss",
  // It adds FreshRSS's path itself.
  capyReader: "reader",
  feedMe: "freshRss",
  newsPlus: "reader",
  newsboat: "reader",
  googleReader: "reader",
  fever: "fever",
  wallabagAndroid: "wallabag",
  wallabagIos: "wallabag",
  wallabagger: "wallabag",
  koReader: "wallabag",
} satisfies Record<string, keyof typeof PATHS>;

export type Client = keyof typeof CLIENTS;

export const addressFor = (client: Client) => location.origin + PATHS[CLIENTS[client]];

/** wallabag's apps insist on a client id and secret, which the server ignores. */
export const ANY_CLIENT = "leafpost";

export function newsboatConfig(username: string, password: string): string {
  // newsboat runs what stands between backticks, even inside quotes.
  const quoted = (text: string) => `"${text.replace(/["\\`]/g, "\\$&")}"`;
  return [
    'urls-source "feedhq"',
    `feedhq-url ${quoted(addressFor("newsboat"))}`,
    `feedhq-login ${quoted(username)}`,
    `feedhq-password ${quoted(password)}`,
    // The special feeds would be fetched from feedhq.org.
    "feedhq-show-special-feeds no",
    "feedhq-min-items 100",
    'feedhq-flag-star "s"',
  ].join("\n");
}

export const curlCommand = (token: string) =>
  `curl -H 'Authorization: Bearer ${token}' '${location.origin}/api/articles?filter=unread'`;
