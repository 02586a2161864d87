import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Address = Schemas["NewsletterAddress"];
export type Mailbox = Schemas["Mailbox"];
export type Sender = Schemas["NewsletterSender"];
