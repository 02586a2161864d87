import { LANGUAGE_NAMES, t } from "../i18n";
import { appearance, setAppearance } from "../preferences/modules";
import { ThemeChoice, Typography } from "../preferences/Typography";
import { Choice } from "../ui/Choice";
import { Section } from "../ui/Page";

export function AppearanceSettings() {
  const words = t().appearance;
  const { language, density, show_thumbnails } = appearance.value;
  return (
    <>
      <Section title={words.general}>
        <ThemeChoice />
        <Choice
          label={words.language}
          options={{ auto: words.automatic, ...LANGUAGE_NAMES }}
          value={language}
          onChange={(language) => setAppearance({ language })}
        />
      </Section>
      <Section title={words.reading}>
        <Typography />
        <p class="prose sample">{words.sample}</p>
      </Section>
      <Section title={words.lists}>
        <Choice
          label={words.density}
          options={words.densities}
          value={density}
          onChange={(density) => setAppearance({ density })}
        />
        <Choice
          label={words.thumbnails}
          options={words.visibility}
          value={show_thumbnails ? "shown" : "hidden"}
          onChange={(choice) => setAppearance({ show_thumbnails: choice === "shown" })}
        />
      </Section>
    </>
  );
}
