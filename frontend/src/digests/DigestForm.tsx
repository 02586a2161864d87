import { useId, useState } from "preact/hooks";
import { setUser } from "../account/session";
import { api, dataOf } from "../api/client";
import type { DigestStatus } from "../api/types";
import { locale, t } from "../i18n";
import { Choice } from "../ui/Choice";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { showToast } from "../ui/toasts";
import { deviceLanguage, deviceZone } from "./device";

type Options = [value: string | number, label: string][];

/** The first days and hours of 2024, which began on a Monday. */
function named(count: number, time: (index: number) => number, format: Intl.DateTimeFormatOptions): Options {
  const words = new Intl.DateTimeFormat(locale.value, { ...format, timeZone: "UTC" });
  return Array.from({ length: count }, (_, index) => [index, words.format(time(index))]);
}

const hours = () => named(24, (hour) => Date.UTC(2024, 0, 1, hour), { timeStyle: "short" });
const weekdays = () => named(7, (day) => Date.UTC(2024, 0, 1 + day), { weekday: "long" });

function zones(stored: string): Options {
  const spelled = (zone: string) => zone.replaceAll("_", " ");
  const names = new Set([...Intl.supportedValuesOf("timeZone"), "UTC", stored]);
  return [
    ["", t().digests.ofDevice(spelled(deviceZone()))],
    ...[...names].map((zone): Options[number] => [zone, spelled(zone)]),
  ];
}

export function DigestForm({ status, onSaved }: { status: DigestStatus; onSaved(): void }) {
  const words = t().digests;
  const [frequency, setFrequency] = useState(status.frequency);
  const { hour = 7, weekday = 0, time_zone = "UTC", follows_device } = status.settings;

  async function save(values: Values): Promise<void> {
    // These go first: the profile may set off a letter, which is written in this language.
    if (frequency !== "never") {
      const body = {
        hour: Number(values("hour")),
        weekday: Number(values("weekday") || weekday),
        time_zone: values("time_zone") || deviceZone(),
        follows_device: !values("time_zone"),
        language: deviceLanguage(),
      } as const;
      await api.PATCH("/api/digest", { body });
    }
    const body = { email: values("email"), recommendation_email_frequency: frequency };
    setUser((await dataOf(api.PATCH("/api/settings/profile", { body }))).user);
    showToast(words.saved);
    onSaved();
  }

  const days = weekdays().map(([day, name]): Options[number] => [
    day,
    frequency === "monthly" ? words.firstOfMonth(name) : name,
  ]);
  return (
    <Form onSubmit={save}>
      <div class="field">
        <Choice
          label={words.frequency}
          options={words.frequencies}
          value={frequency}
          onChange={(chosen) => setFrequency(chosen)}
        />
      </div>
      <Field
        name="email"
        type="email"
        label={words.email}
        hint={status.email ? undefined : words.noAddress}
        autocomplete="email"
        required={frequency !== "never"}
        defaultValue={status.email ?? ""}
      />
      {frequency !== "never" && (
        <>
          {frequency !== "daily" && (
            <Select name="weekday" label={words.day} options={days} initial={weekday} />
          )}
          <Select name="hour" label={words.hour} options={hours()} initial={hour} />
          <Select
            name="time_zone"
            label={words.timeZone}
            options={zones(time_zone)}
            initial={follows_device ? "" : time_zone}
          />
        </>
      )}
      <FormActions submit={t().app.save} />
    </Form>
  );
}

interface SelectProps {
  name: string;
  label: string;
  options: Options;
  initial: string | number;
}

function Select({ name, label, options, initial }: SelectProps) {
  const id = useId();
  const [value, setValue] = useState(String(initial));
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        class="input"
        name={name}
        value={value}
        onChange={(event) => setValue(event.currentTarget.value)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
