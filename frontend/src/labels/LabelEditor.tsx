import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Label } from "../api/types";
import { t } from "../i18n";
import { labels, loadLabels } from "../library/labels";
import { Dialog } from "../ui/Dialog";
import { Field, Form, FormActions, type Values } from "../ui/Form";
import { closeOverlay } from "../ui/overlay";
import { type Palette, Swatches } from "../ui/Swatches";

const PALETTE = {
  red: "#d9664f",
  orange: "#e0934a",
  yellow: "#d9b93c",
  green: "#6fa56f",
  blue: "#5b9bd0",
  purple: "#a283cf",
  grey: "#808080",
} satisfies Palette;

const leastUsed = () =>
  Object.values(PALETTE).find((hex) => labels.value.every(({ color }) => color !== hex));

export function LabelEditor({ label }: { label?: Label }) {
  const words = t().labels;
  const [color, setColor] = useState(label?.color ?? leastUsed() ?? PALETTE.grey);

  async function save(values: Values): Promise<void> {
    const body = { name: values("name"), description: values("description"), color };
    if (label) await api.PATCH("/api/labels/{label_id}", { params: { path: { label_id: label.id } }, body });
    else await api.POST("/api/labels", { body });
    await loadLabels();
    closeOverlay();
  }

  return (
    <Dialog title={label ? words.edit : words.create}>
      <Form onSubmit={save}>
        <Field name="name" label={words.name} defaultValue={label?.name} required autofocus />
        <Field name="description" label={words.description} defaultValue={label?.description} />
        <Swatches palette={PALETTE} value={color} onChoose={setColor} />
        <FormActions submit={t().app.save} />
      </Form>
    </Dialog>
  );
}
