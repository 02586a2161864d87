import { pluralIn } from "../plural";

const plural = pluralIn("en");

export const sharing = {
  sharing: {
    share: "Share",
    title: (label: string) => `Share “${label}”`,
    intro:
      "Anyone who has the address sees this label’s name and description, and the title, link and excerpt of each article that has it, now or later. Your name is not shown.",
    status: { published: "Published", paused: "Paused" },
    paused: "An import added to this label, so it is not public for now. Look through it, then publish it.",
    highlights: "Show my highlights",
    notes: "Show my notes",
    shown: plural("# article is shown.", "# articles are shown."),
    wouldShow: plural("# article would be shown.", "# articles would be shown."),
    withoutText: plural(
      "# gives only its title and link: its text came from your browser or an import, perhaps from behind a login.",
      "# give only their title and link: their text came from your browser or an import, perhaps from behind a login.",
    ),
    withheld: plural("# is withheld:", "# are withheld:"),
    reasons: {
      mail: plural("# newsletter or form message", "# newsletters or form messages"),
      credentials: plural("# from a feed that needs credentials", "# from feeds that need credentials"),
      secret_feed: plural(
        "# from a feed whose address seems to hold a secret",
        "# from feeds whose address seems to hold a secret",
      ),
      secret_link: plural("# whose link holds a password or key", "# whose link holds a password or key"),
      local_link: plural("# from a site on a private network", "# from sites on a private network"),
    },
    page: "Page",
    feed: "Atom feed",
    lost: "This server can no longer read the address. Make a new one.",
    open: "Open",
    publish: "Publish",
    renew: "New address",
    renewed: "The label has a new address. The old one no longer works.",
    stop: "Stop sharing",
    stopped: (label: string) => `“${label}” is no longer shared.`,
    list: "Shared labels",
    listIntro: "Each has a page and a feed at a secret address. Search engines are asked to stay away.",
    counts: (shown: number, withheld: number) => `${shown} shown${withheld ? `, ${withheld} withheld` : ""}`,
    manage: "Manage",
    none: "Nothing is shared",
    noneText: "To publish a reading list, give its articles a label, and choose Share in the label’s menu.",
    publicLabel: (label: string) => `${label} (public)`,
  },
};
