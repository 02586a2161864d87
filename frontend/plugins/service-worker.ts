import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { type Plugin, transformWithOxc } from "vite";

/** Emits sw.js, which lists this build's files and changes whenever one of them does. */
export function serviceWorker(source: string): Plugin {
  return {
    name: "service-worker",
    enforce: "post",
    async generateBundle(_options, bundle) {
      // The PDF viewer is many times the size of the app, and is fetched only by those who open a PDF.
      const built = Object.keys(bundle).filter((name) => /^assets\/(?!pdf[.-])/.test(name));
      const copied = readdirSync("public").sort();
      const files = ["", ...built.sort(), ...copied].map((name) => `/${name}`);

      const hash = createHash("sha256").update(files.join()).update(readFileSync("index.html"));
      for (const name of copied) hash.update(readFileSync(`public/${name}`));
      const build = { version: hash.digest("hex").slice(0, 12), files };

      const { code } = await transformWithOxc(readFileSync(source, "utf8"), source);
      this.emitFile({
        type: "asset",
        fileName: "sw.js",
        source: `const BUILD = ${JSON.stringify(build)};\n${code}`,
      });
    },
  };
}
