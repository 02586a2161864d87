export const notifications = {
  notifications: {
    destinations: "Where you are notified",
    destinationsIntro:
      "Each place here hears of your chosen feeds and rules. Articles that arrive together make one notification.",
    kinds: {
      ntfy: {
        name: "ntfy",
        add: "Add an ntfy topic",
        address: "Topic address",
        addressHint:
          "Subscribe to the same topic in the ntfy app. On a public server, pick a name that nobody could guess.",
        example: "https://ntfy.sh/my-secret-topic",
      },
      webhook: {
        name: "Webhook",
        add: "Add a webhook",
        address: "Webhook address",
        addressHint: "It receives the new articles as JSON, in a signed POST.",
        example: "https://example.org/hooks/leafpost",
      },
    },
    push: {
      start: "Notify this browser",
      started: "This browser will be notified.",
      here: "This browser, until you sign out",
      elsewhere: "Another browser",
      insecure: "A browser can be notified only when Leafpost is served over HTTPS.",
      unsupported:
        "This browser cannot be notified. On an iPhone or iPad, first add Leafpost to the Home Screen.",
      blocked: "This browser blocks Leafpost’s notifications. Allow them in its site settings, then reload.",
      noService: "The browser could not reach its push service. Private windows and some browsers have none.",
    },
    name: "Name (optional)",
    token: "Access token (optional)",
    tokenHint: "For a protected topic. It starts with tk_.",
    tokenKept: "Leave empty to keep it. A new address needs its token again.",
    addressKept: (host: string) => `Leave empty to keep the address at ${host}, which is stored as a secret.`,
    secret: "Signing secret",
    secretIntro:
      "Give this secret to the receiver, so that it can check each request’s signature. It is shown only now.",
    test: "Test",
    tested: (name: string) => `A test was sent to “${name}”.`,
    edit: (name: string) => `Edit ${name}`,
    remove: (name: string) => `Remove ${name}`,
    removed: (name: string) => `“${name}” is removed.`,
    unused: "Nothing sent yet",
    delivered: (when: string) => `Last delivered ${when}`,
    failed: (when: string) => `Failed ${when}:`,
    needsAddress: "Exports hold no secrets. Edit it to give it its address again.",
    feeds: "Feeds that notify",
    feedsIntro:
      "You hear of every new article in these. To hear of only some, write a rule that notifies you.",
    noFeeds: "You follow no feeds yet.",
    chooseFeed: "Choose a feed",
    addFeed: "Add",
    silence: (name: string) => `Stop notifying for ${name}`,
    notifyMe: "Notify me of new articles",
    nowhereYet: "Say where in Settings, under Notifications.",
  },
};
