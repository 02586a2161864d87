import { computed, signal } from "@preact/signals";
import { en, type Messages } from "./en";

const CATALOGUES = {
  en: async () => en,
  fr: async () => (await import("./fr")).fr,
} satisfies Record<string, () => Promise<Messages>>;

type Language = keyof typeof CATALOGUES;

export const LANGUAGE_NAMES: Record<Language, string> = { en: "English", fr: "Français" };

const current = signal<{ language: Language; messages: Messages }>();
let wanted: Language = "en";

/** The messages in the reader's language. Whatever reads them is redrawn when it changes. */
export const t = (): Messages => current.value?.messages ?? en;

export const hasLanguage = computed(() => current.value !== undefined);

const languageOf = (tag: string) => tag.split("-")[0] as Language;

/** The browser's variant of the language, so that en-GB gets British dates. */
export const locale = computed(() => {
  const language = current.value?.language ?? "en";
  const tag = navigator.languages.find((tag) => languageOf(tag) === language);
  // Some Linux browsers add a POSIX suffix, which Intl refuses.
  return tag?.split("@")[0] ?? language;
});

export async function chooseLanguage(choice: Language | "auto"): Promise<void> {
  const known = navigator.languages.map(languageOf).find((language) => language in CATALOGUES);
  const language = choice === "auto" ? (known ?? "en") : choice;
  wanted = language;
  const messages = await CATALOGUES[language]().catch(() => undefined);
  if (language !== wanted || language === current.peek()?.language) return;
  current.value = messages ? { language, messages } : { language: "en", messages: en };
  document.documentElement.lang = current.value.language;
}
