import { readdirSync, readFileSync } from "node:fs";
import type { Plugin } from "vite";

const FONTS = "node_modules/@fontsource-variable";

/** Vite's own licence file covers scripts only, and the OFL must travel with the fonts. */
export function fontLicences(fileName: string): Plugin {
  return {
    name: "font-licences",
    generateBundle() {
      const notices = readdirSync(FONTS)
        .sort()
        .map((font) => `## ${font}\n\n${readFileSync(`${FONTS}/${font}/LICENSE`, "utf8")}`);
      this.emitFile({ type: "asset", fileName, source: notices.join("\n") });
    },
  };
}
