import { signal } from "@preact/signals";
import { cloneElement, type VNode } from "preact";
import { unreachable } from "../api/errors";
import { place } from "../lib/router";
import { showFailure } from "./toasts";

/** The one dialog, menu or popover on show. */
export const overlay = signal<VNode>();
let shown = 0;

export function showOverlay(content: VNode): void {
  overlay.value = cloneElement(content, { key: ++shown });
}

/** Shows something from a module that is loaded on first use. */
export function showOverlayFrom<Module>(module: Promise<Module>, pick: (module: Module) => VNode): void {
  module.then(
    (loaded) => showOverlay(pick(loaded)),
    () => showFailure(unreachable()),
  );
}

export function closeOverlay(): void {
  // Closing it first returns the focus to where it was.
  document.querySelector("dialog")?.close();
  overlay.value = undefined;
}

place.subscribe(closeOverlay);
