import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";
import { isReachable } from "../api/connection";
import { unreachable } from "../api/errors";
import { Failure } from "./Placeholder";

/** A screen whose code is loaded when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const loaded = signal<ComponentType<Props>>();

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

/** A browser remembers a module that failed to load, so only a reload can try again. */
function Failed() {
  const [wasReachable] = useState(isReachable.peek());
  const canLoad = isReachable.value;
  useEffect(() => {
    if (canLoad && !wasReachable) location.reload();
  }, [canLoad, wasReachable]);
  return <Failure isPage error={unreachable()} retry={() => canLoad && location.reload()} />;
}
