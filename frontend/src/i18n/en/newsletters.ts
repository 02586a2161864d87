import { pluralIn } from "../plural";

const plural = pluralIn("en");

export const newsletters = {
  newsletters: {
    kind: "Newsletter",
    lastMail: (when: string) => `Last message: ${when}`,
    optionsFor: (name: string) => `Options for ${name}`,
    addresses: {
      title: "Your addresses",
      intro:
        "Sign up to newsletters with one of these, and read them here. Whoever knows an address can write to it, so revoke one that draws spam.",
      off: "This server gives out no addresses. It can read newsletters from a mailbox of yours.",
      offForAdmin:
        "To give out addresses, set NEWSLETTER_DOMAIN and NEWSLETTER_SMTP_PORT on the server. A mailbox needs neither.",
      name: "Name (optional)",
      newName: "Name",
      defaultName: "Newsletters",
      create: "Create address",
      created: (name: string) => `The address “${name}” is ready.`,
      unused: "No message yet",
      rename: "Rename",
      revokeTitle: (name: string) => `Revoke “${name}”?`,
      revokeText: "Mail to this address will be refused, for good. What it has brought stays.",
    },
    mailboxes: {
      title: "Mailboxes",
      intro:
        "Leafpost can read a folder of your own mail every five minutes, by IMAP. It deletes nothing, and marks nothing as read.",
      add: "Add a mailbox",
      edit: "Edit mailbox",
      check: "Check now",
      remove: "Remove",
      removed: (name: string) => `${name} is no longer read. What it has brought stays.`,
      checking: "Checking…",
      checked: (when: string) => `Last checked: ${when}.`,
      skipped: plural(
        "# message was too large or unreadable, and is only in the mailbox.",
        "# messages were too large or unreadable, and are only in the mailbox.",
      ),
      needsPassword: "Its password stayed behind. Edit the mailbox to enter it again.",
      host: "IMAP server",
      port: "Port",
      wrongPort: "A port is a number from 1 to 65535.",
      security: "Encryption",
      username: "User name",
      password: "Password",
      passwordHint: "Many providers ask for an app password. It is stored encrypted.",
      keptPassword: "Leave it empty to keep the stored one.",
      folder: "Folder",
      folderHint: "Best is one that holds only newsletters. Its newest 100 messages come first.",
      listsOnly: "Take only mail from mailing lists",
    },
    senders: {
      title: "Senders",
      intro: "Each is a feed. If you leave that feed, its mail is refused from the next day.",
      none: "Nothing has come yet. Each sender will become a feed.",
      left: (refused: number) =>
        refused
          ? plural("You left this feed. # message refused", "You left this feed. # messages refused")(refused)
          : "You left this feed",
      follow: "Follow again",
      unsubscribe: "Unsubscribe",
      unsubscribed: "Unsubscribed",
      byOneClick: (name: string) => `Ask ${name} to send no more`,
      byPage: (name: string) => `Open the page for unsubscribing from ${name}`,
      byMail: (name: string) => `Write to ${name} to unsubscribe`,
      asked: (name: string) => `${name} has been asked to send no more.`,
      openPage: "Open their page",
    },
  },
};
