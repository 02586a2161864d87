const addAccount = (type: string) => `Add an account of the type “${type}”, and fill in:`;

export const apps = {
  apps: {
    kinds: {
      "app-password": {
        title: "App passwords",
        intro:
          "Read on your e-reader, on your phone or in a terminal. Give each app a password of its own, which works until you revoke it.",
        name: "Name (optional)",
        create: "Create app password",
        ready: (name: string) => `The password for “${name}” is ready`,
      },
      "api-token": {
        title: "API tokens",
        intro: "For your own scripts. A token acts as you, until you revoke it.",
        name: "Token name",
        create: "Create token",
        ready: (name: string) => `The token “${name}” is ready`,
      },
    },
    app: "App",
    forFeeds: "Feeds",
    forSaved: "Saved pages",
    shownOnce: "Copy it now: it is shown only once.",
    address: "Server address",
    clientIdAndSecret: "Client ID and client secret",
    anyClient: "Any client ID and secret will do.",
    config: "Configuration",
    token: "Token",
    example: "Example: your unread articles",
    onlyHere:
      "This address works only on this computer. On another device, use the server’s name or network address.",
    copy: (what: string) => `Copy: ${what}`,
    copied: "Copied.",
    notCopied: "The browser did not allow copying. The text is selected: copy it by hand.",
    done: "Done",
    created: (when: string) => `Created ${when}`,
    neverUsed: "Never used",
    revoke: "Revoke",
    revoked: (name: string) => `“${name}” is revoked.`,
    clients: {
      netNewsWire: { name: "NetNewsWire", steps: addAccount("FreshRSS") },
      reeder: { name: "Reeder", steps: addAccount("FreshRSS") },
      readYou: { name: "ReadYou", steps: addAccount("FreshRSS") },
      capyReader: { name: "Capy Reader", steps: addAccount("FreshRSS") },
      feedMe: { name: "FeedMe", steps: addAccount("FreshRSS") },
      newsPlus: { name: "News+", steps: "Install its Google Reader extension, and sign in with:" },
      newsboat: {
        name: "newsboat",
        steps: "Add these lines to ~/.newsboat/config, or to ~/.config/newsboat/config:",
      },
      googleReader: { name: "Another Google Reader app", steps: addAccount("Google Reader") },
      fever: {
        name: "A Fever app",
        steps: "Add an account of the type “Fever”. If it asks for an e-mail address, give the user name.",
      },
      wallabagAndroid: {
        name: "wallabag for Android",
        steps: "Fill these in under its connection settings.",
      },
      wallabagIos: { name: "wallabag for iOS", steps: "Fill these in as the app asks for them." },
      wallabagger: { name: "Wallabagger", steps: "Fill these in under the extension’s options." },
      koReader: { name: "KOReader", steps: "Fill these in under the Wallabag plugin’s server settings." },
    },
  },
};
