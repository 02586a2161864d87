export const suggestions = {
  suggestions: {
    subtitle: "Unread, and like your favourites",
    another: "Draw again",
    markThese: "Mark these as read",
    marked: "Marked the suggestions as read.",
    reasons: {
      words: (title: string) => `Like “${title}”`,
      tags: (title: string) => `Tagged like “${title}”`,
      category: (title: string) => `In the same folder as “${title}”`,
    },
    noFavourites: "Star what you like",
    noFavouritesText:
      "Mark a few articles as favourites, and unread ones like them will gather here. This is worked out on your server, from your own articles alone.",
    none: "Nothing like your favourites yet",
    noneText:
      "No unread article shares their words, tags or folders. New arrivals and new favourites count at once.",
  },
  digests: {
    title: "Digest by e-mail",
    intro: "Suggestions and the best of your unread articles. When there is nothing new, nothing is sent.",
    noSmtp:
      "This server has no account for sending mail, so no digest goes out. Its operator can add an [smtp] table to the settings file.",
    noBaseUrl:
      "BASE_URL is not set on this server, so links back to Leafpost work only on the server itself.",
    noAddress: "Your account has no e-mail address yet. Digests need one.",
    email: "E-mail address",
    frequency: "How often",
    frequencies: { never: "Never", daily: "Daily", weekly: "Weekly", monthly: "Monthly" },
    day: "Day",
    firstOfMonth: (weekday: string) => `First ${weekday} of the month`,
    hour: "Time",
    timeZone: "Time zone",
    ofDevice: (zone: string) => `Automatic (${zone})`,
    saved: "Digest settings saved.",
    delivery: "Delivery",
    off: "Digests are off.",
    next: (moment: string) => `The next digest is due on ${moment}.`,
    confirmation: {
      needed: (email: string) => `Nothing is sent to ${email} until it is confirmed.`,
      asked: (email: string) =>
        `Open the link that was sent to ${email}. Digests start once it is confirmed.`,
    },
    ask: { needed: "Send the link", asked: "Send the link again" },
    sample: "Send a sample",
    kinds: { digest: "Last digest", sample: "Sample", confirmation: "Confirmation link" },
    statuses: {
      waiting: "Sending",
      retrying: "Will be tried again",
      sent: "Sent",
      refused: "Refused",
      empty: "Nothing new",
      dropped: "Cancelled",
    },
  },
};
