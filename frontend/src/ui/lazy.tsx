import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { unreachable } from "../api/errors";
import { Failure } from "./Placeholder";

/** A screen whose code is loaded when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const loaded = signal<ComponentType<Props>>();
  // A browser remembers a module that failed to load until the page is reloaded.
  const Failed = () => <Failure isPage error={unreachable()} retry={() => location.reload()} />;
  let isRequested = false;

  return (props) => {
    if (!isRequested) {
      isRequested = true;
      void load()
        .catch(() => Failed)
        .then((component) => {
          loaded.value = component;
        });
    }
    const Screen = loaded.value;
    return Screen ? <Screen {...props} /> : null;
  };
}
