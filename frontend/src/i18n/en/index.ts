import { account } from "./account";
import { admin } from "./admin";
import { apps } from "./apps";
import { feeds } from "./feeds";
import { forms } from "./forms";
import { newsletters } from "./newsletters";
import { notifications } from "./notifications";
import { reading } from "./reading";
import { rules } from "./rules";
import { saving } from "./saving";
import { sharing } from "./sharing";
import { shell } from "./shell";
import { suggestions } from "./suggestions";
import { summaries } from "./summaries";

/** Given the server's message, which is in English. */
type Wording = (message: string) => string;

export const en = {
  ...shell,
  ...reading,
  ...feeds,
  ...saving,
  ...rules,
  ...account,
  ...admin,
  ...apps,
  ...forms,
  ...newsletters,
  ...suggestions,
  ...sharing,
  ...summaries,
  ...notifications,
  /** By error code. The server's own words serve, but where it says "category" for a folder. */
  errors: {
    CATEGORY_ALREADY_EXISTS: () => "You already have a folder with this name.",
    CATEGORY_NOT_FOUND: () => "This folder no longer exists.",
  } as Record<string, Wording>,
  /** By the name of the field that the server refused. */
  fieldErrors: {} as Record<string, string>,
};

/** What every language must provide. */
export type Messages = typeof en;
