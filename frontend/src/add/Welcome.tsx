import "./add.css";
import { t } from "../i18n";
import { DropZone } from "../imports/DropZone";
import { navigate } from "../lib/router";
import { Page } from "../ui/Page";
import { AddressBox } from "./AddressBox";

/** Shown in place of an empty library. */
export function Welcome() {
  const { add } = t();
  return (
    <Page title={add.welcome} intro={add.welcomeText}>
      <DropZone />
      <p class="or">{add.or}</p>
      <AddressBox onSubmit={async (url) => navigate(`/add?${new URLSearchParams({ url })}`)} />
    </Page>
  );
}
