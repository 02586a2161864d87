import { computed, signal } from "@preact/signals";
import { DAY, HOUR, MINUTE } from "../lib/timing";
import { locale, t } from ".";

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, MINUTE);

// Building a formatter costs far more than using one.
const dates = (options: Intl.DateTimeFormatOptions) =>
  computed(() => new Intl.DateTimeFormat(locale.value, options));
const numbers = (options: Intl.NumberFormatOptions) =>
  computed(() => new Intl.NumberFormat(locale.value, options));

const dayAndMonth = dates({ day: "numeric", month: "short" });
const monthAndYear = dates({ month: "short", year: "numeric" });
const dateAndTime = dates({ dateStyle: "long", timeStyle: "short" });
const plain = numbers({ maximumFractionDigits: 1 });
const compact = numbers({ notation: "compact" });
const percent = numbers({ style: "percent" });
const relative = computed(() => new Intl.RelativeTimeFormat(locale.value, { style: "short" }));
const relativeNarrow = computed(
  () =>
    new Intl.RelativeTimeFormat(locale.value, { style: locale.value.startsWith("en") ? "narrow" : "short" }),
);

export const collator = computed(
  () => new Intl.Collator(locale.value, { numeric: true, sensitivity: "base" }),
);

export const formatNumber = (value: number) => plain.value.format(value);
export const formatCount = (value: number) => (value < 10_000 ? plain : compact).value.format(value);
export const formatPercent = (share: number) => percent.value.format(share);
export const formatMoment = (time: number | string) => dateAndTime.value.format(new Date(time));

/** "5 min ago" or "in 2 hr" within a week, and a date beyond. */
export function formatRelative(time: number | string, { narrow = false } = {}): string {
  const date = new Date(time);
  const offset = date.getTime() - Math.max(now.value, Date.now());
  const distance = Math.abs(offset);
  const words = (narrow ? relativeNarrow : relative).value;
  if (distance < MINUTE) return t().app.justNow;
  if (distance < HOUR) return words.format(Math.trunc(offset / MINUTE), "minute");
  if (distance < DAY) return words.format(Math.trunc(offset / HOUR), "hour");
  if (distance < 7 * DAY) return words.format(Math.trunc(offset / DAY), "day");
  return (distance < 300 * DAY ? dayAndMonth : monthAndYear).value.format(date);
}

/** 4:05 or 1:04:05. */
export function formatClock(seconds: number): string {
  const whole = Math.floor(seconds);
  const pad = (part: number) => String(part % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return whole < 3600
    ? `${minutes}:${pad(whole)}`
    : `${Math.floor(minutes / 60)}:${pad(minutes)}:${pad(whole)}`;
}
