import { api, dataOf } from "../api/client";
import { ignoreApiError } from "../api/errors";
import { locale } from "../i18n";

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
export const deviceLanguage = () => (locale.value.startsWith("fr") ? "fr" : "en");

/** Keeps digests in the language and time zone in which their reader last opened the app. */
export async function followDevice(): Promise<void> {
  const status = await dataOf(api.GET("/api/digest")).catch(ignoreApiError);
  // Settings that were never touched can still be restored from an export.
  if (!status || status.frequency === "never") return;
  const { settings } = status;
  const body = {
    language: deviceLanguage(),
    time_zone: settings.follows_device ? deviceZone() : settings.time_zone,
  } as const;
  if (body.language !== settings.language || body.time_zone !== settings.time_zone) {
    await api.PATCH("/api/digest", { body }).catch(ignoreApiError);
  }
}
