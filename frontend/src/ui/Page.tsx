import "./page.css";
import type { ComponentChildren } from "preact";
import { useTitle } from "./hooks";

interface Props {
  title: string;
  intro?: string;
  children?: ComponentChildren;
}

/** A screen that takes the place of the list and the reader. */
export function Page({ title, intro, children }: Props) {
  useTitle(title);
  return (
    <div class="page">
      <div class="page-column">
        <header class="page-head">
          <h1>{title}</h1>
          {intro && <p>{intro}</p>}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, intro, children }: Props) {
  return (
    <section class="section">
      <h2>{title}</h2>
      {intro && <p class="hint">{intro}</p>}
      {children}
    </section>
  );
}
