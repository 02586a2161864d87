import "./styles/fonts.css";
import "./styles/tokens.css";
import "./styles/base.css";
import { render } from "preact";
import { start } from "./account/session";
import { startRouter } from "./lib/router";
import { installServiceWorker } from "./offline/updates";
import { applyAppearance } from "./preferences/look";
import { App } from "./shell/App";

applyAppearance();
startRouter();
void start().then(installServiceWorker);
render(<App />, document.getElementById("app") as HTMLElement);
