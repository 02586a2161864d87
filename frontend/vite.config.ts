import { defineConfig } from "vite";
import { fontLicences } from "./plugins/font-licences.ts";
import { serviceWorker } from "./plugins/service-worker.ts";

export default defineConfig({
  plugins: [fontLicences("font-licences.txt"), serviceWorker("src/offline/worker/sw.ts")],
  build: {
    outDir: "../src/leafpost/web/static",
    emptyOutDir: true,
    license: { fileName: "licences.txt" },
    // One stylesheet, so that a screen loaded later never shows unstyled.
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
    },
  },
  server: { proxy: { "/api": process.env.LEAFPOST_URL ?? "http://127.0.0.1:4000" } },
});
