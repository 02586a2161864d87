import { showOverlay, showOverlayFrom } from "../ui/overlay";
import { Palette } from "./Palette";

export const showKeys = () => showOverlayFrom(import("./KeysHelp"), ({ KeysHelp }) => <KeysHelp />);

// Not loaded on demand: people type into it at once, and those keys must not reach the page.
export const showPalette = () => showOverlay(<Palette />);
