import type { Messages } from "../en";
import { account } from "./account";
import { admin } from "./admin";
import { apps } from "./apps";
import { errors, fieldErrors } from "./errors";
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

export const fr: Messages = {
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
  errors,
  fieldErrors,
};
