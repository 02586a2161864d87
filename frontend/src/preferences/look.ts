import { effect } from "@preact/signals";
import { chooseLanguage } from "../i18n";
import { prefersDark } from "../lib/media";
import { appearance, rememberedAppearance } from "./modules";

export const isDark = () =>
  appearance.value.theme === "system" ? prefersDark.value : appearance.value.theme === "dark";

/** Keeps the document in step with the appearance settings; the stylesheets do the rest. */
export function applyAppearance(): void {
  effect(() => {
    const { theme, typeface, line_width, density, text_size, language } = appearance.value;
    const root = document.documentElement;
    Object.assign(root.dataset, { theme, typeface, density, measure: line_width });
    root.style.setProperty("--reading-size", `${text_size / 16}rem`);
    document
      .querySelector("meta[name=theme-color]")
      ?.setAttribute("content", isDark() ? "#1c1b18" : "#fbf8f2");
    rememberedAppearance.set(appearance.value);
    void chooseLanguage(language);
  });
}
